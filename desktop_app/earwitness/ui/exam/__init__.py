"""The Exams tab of the Simulate page."""
