"""Measuring how faithful simulated people are."""
