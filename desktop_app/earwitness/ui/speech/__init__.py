"""Asking for a recording to be transcribed, or for a transcript to be checked against one."""
