"""Pairs: two excerpts side by side, of which a rater chooses one."""
