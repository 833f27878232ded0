"""Findings, corrections, decisions and audits."""
