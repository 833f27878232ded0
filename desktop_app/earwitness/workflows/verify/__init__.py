"""Verifying transcripts: scanning, correcting, deciding and auditing."""
