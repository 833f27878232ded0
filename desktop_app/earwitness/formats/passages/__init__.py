"""Codebooks and coded passages, as other programs write them."""
