"""Property-based testing of any learner against the guarantees of a reference learner."""
