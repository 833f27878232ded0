"""Importing, finding and reading transcripts."""
