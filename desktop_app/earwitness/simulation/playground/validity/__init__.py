"""Predictive validity: whether interviewers rank in simulation as they do with people."""
