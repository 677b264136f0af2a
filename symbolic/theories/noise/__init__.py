"""Definitions and lemmas about games with label noise."""
