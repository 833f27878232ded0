"""Commands on judges and connections."""
