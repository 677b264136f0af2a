"""Evaluates terms on concrete values."""
