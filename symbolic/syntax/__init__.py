"""Sorts, terms and statements, with substitution and printing."""
