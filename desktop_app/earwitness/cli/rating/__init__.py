"""Commands that move ratings in and out."""
