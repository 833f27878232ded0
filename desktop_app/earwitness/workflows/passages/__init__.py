"""Reading, adjudicating and exchanging coded passages, and changing a codebook."""
