"""Exact expected losses by dynamic programming: worst case, policy evaluation and optimal learner."""
