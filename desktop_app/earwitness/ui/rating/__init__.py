"""The Rate page, and the dialogs that bring in ratings from files."""
