"""Discovers claims, collects their evidence and computes their verdicts."""
