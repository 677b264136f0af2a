"""Closed forms and simulated estimates of expected losses in noisy games against named adversaries."""
