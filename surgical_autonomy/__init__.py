"""Autonomous peg transfer on the da Vinci Research Kit."""

# Keep this file free of API: in a colcon install the message generator's empty one replaces it.
# When a source checkout comes first on the path, this line lets it find the generated `msg`.
__path__ = __import__("pkgutil").extend_path(__path__, __name__)
