"""Work that goes by way of a hub. `linked.py` is a rater's or a reviewer's side of it, and the rest is the lead's."""
