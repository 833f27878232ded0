"""The report card on interviewers."""
