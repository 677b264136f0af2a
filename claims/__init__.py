"""The bundled claims, one module per result of a source, and the engine that computes their verdicts."""
