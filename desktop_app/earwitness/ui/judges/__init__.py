"""Setting up and running judges."""
