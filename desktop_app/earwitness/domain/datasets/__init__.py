"""Releases, and what an erasure takes out and leaves behind."""
