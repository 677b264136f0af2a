"""The statement language, the proof kernel and the theories."""
