"""Simulating real people, and the Fidelity tab."""
