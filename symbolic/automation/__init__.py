"""Untrusted proof search tactics. The kernel checks the steps that they return."""
