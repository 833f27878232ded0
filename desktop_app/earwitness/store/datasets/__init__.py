"""Datasets, releases and erasure."""
