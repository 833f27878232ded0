"""The Studies page and the rubric editor."""
