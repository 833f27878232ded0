"""Ratings from files: mapping their columns, and what can then be done with them."""
