"""One module per use case. The window, the commands and the Python API all go through here."""
