"""Findings that come from comparing a transcript with what was heard in its recording."""
