"""The window's side of a hub: the lead's tab and forms, and the bar above a link's packet."""
