"""Transcripts, their revisions, imports and the search index."""
