"""Guarantees, Hypothesis strategies, adversaries, attack search, the exact game solver and guard."""
