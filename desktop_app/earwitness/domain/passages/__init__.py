"""Passages: stretches of an item's words, each with a code."""
