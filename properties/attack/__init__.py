"""The search for the sequence, adversary or sample that maximizes a learner's loss."""
