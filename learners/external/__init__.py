"""Adapts and validates learners that users supply."""
