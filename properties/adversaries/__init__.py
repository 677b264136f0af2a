"""Named adversaries: the constructions from the sources, and the adapter for user-defined ones."""
