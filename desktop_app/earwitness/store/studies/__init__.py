"""Studies, their draws and their items."""
