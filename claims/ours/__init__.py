"""This project's own claims, which answer open questions of the sources."""

from demur.claims.source import Source

SOURCE = Source(prefix="demur", citation=None, rank=100)
