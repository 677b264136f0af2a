"""Report generation: the HTML page, the errata and the figures."""
