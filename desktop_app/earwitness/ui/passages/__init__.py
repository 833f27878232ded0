"""The Passages page, and a study's codebook."""
