"""Designing, creating and extending studies, and their rubrics."""
