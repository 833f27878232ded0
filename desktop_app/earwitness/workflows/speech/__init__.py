"""Checking transcripts against their recordings, and transcribing recordings."""
