"""What was heard in recordings."""
