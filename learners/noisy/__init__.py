"""Learners of thresholds whose labels are flipped at random."""
