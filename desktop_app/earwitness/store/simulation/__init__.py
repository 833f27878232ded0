"""Simulations, and what each published system keeps beside its conversations."""
