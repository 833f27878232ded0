"""Packets and what they return, disputes, exclusions and adjudications."""
