"""The use cases, by area. The window, the commands and the Python API all go through here."""
