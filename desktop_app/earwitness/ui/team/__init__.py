"""The Team and Adjudicate pages, and packets."""
