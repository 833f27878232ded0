"""The fidelity of simulated people, on the Simulate page."""
