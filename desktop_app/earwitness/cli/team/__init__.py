"""Commands on raters, packets and final labels."""
