"""The interview generators. They call models through a switchboard, and store nothing."""
