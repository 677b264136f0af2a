"""Figures of counterexamples and of the dependency graph."""
