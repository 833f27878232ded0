"""The frame around the pages: menus, sidebar, welcome screen and help."""
