"""Bags, datasets and importers. Nothing here needs ROS."""
