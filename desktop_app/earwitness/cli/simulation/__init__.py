"""Commands that run the published interview systems, and report on them."""
