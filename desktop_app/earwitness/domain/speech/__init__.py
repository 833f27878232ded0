"""What a recogniser heard in a recording, and how a transcript compares with that."""
