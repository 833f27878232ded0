"""The report card, on the Simulate page."""
