"""Runs jobs in worker processes or on a Dask cluster."""
