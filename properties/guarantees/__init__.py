"""The guarantees of each learner, as statements with the learner L as a free variable."""
