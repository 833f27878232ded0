"""The records and their rules. No input or output."""
