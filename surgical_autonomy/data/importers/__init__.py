"""One module for each kind of source. Each fills a `Recording`."""
