"""Running the published interview systems."""
