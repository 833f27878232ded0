"""What an analysis of ratings finds."""
