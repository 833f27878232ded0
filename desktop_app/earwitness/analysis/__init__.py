"""From the ratings table to results and verdicts. It knows no store and no file."""
