"""The game, concept classes, distributions and reference learners."""
