"""Results to charts and documents."""
