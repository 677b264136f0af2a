"""The translation of terms to SMT-LIB, and the solver backends."""
