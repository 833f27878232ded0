"""Work on other machines: making packets, and merging what they send back."""
