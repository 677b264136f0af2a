"""Programs of state-aware moves, and the interpreter that expands them into rounds."""
