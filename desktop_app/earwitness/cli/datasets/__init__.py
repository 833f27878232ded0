"""Commands that release a dataset, and erase from it."""
