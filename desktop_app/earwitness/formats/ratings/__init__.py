"""Ratings files: the standard table, coding sheets, and the exports of other tools."""
