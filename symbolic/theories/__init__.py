"""Shared definitions and lemmas. No lemma is assumed: the kernel checks each lemma that a proof uses."""
