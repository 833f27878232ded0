"""Rating, and moving ratings in and out as tables."""
