"""Definitions and lemmas about the realizable learners."""
