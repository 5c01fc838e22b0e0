"""Connecting to a Dask cluster, and serving one."""
