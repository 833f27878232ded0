"""Automatic checks on transcripts. They work offline, raise findings, and decide nothing."""
