"""Incremental implementations of the quantities, each tested against its literal definition."""
