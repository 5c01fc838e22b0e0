"""Runs any plan as a Dask graph, into memory or a store. It knows no analysis."""
