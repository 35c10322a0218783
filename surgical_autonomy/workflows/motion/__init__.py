"""Motion encodings joined to datasets and the simulator: training, search and live scores."""
