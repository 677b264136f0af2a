"""Generic utilities that import nothing else from demur. Every other layer may import them."""
