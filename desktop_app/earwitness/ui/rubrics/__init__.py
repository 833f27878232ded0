"""The rubric editor."""
