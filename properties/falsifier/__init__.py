"""Searches for values that refute a statement, by enumeration, Hypothesis and solver models."""
