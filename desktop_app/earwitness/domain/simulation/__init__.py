"""The records of a simulation that the store keeps."""
