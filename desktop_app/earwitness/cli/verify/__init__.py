"""Commands that check transcripts and decide on them."""
