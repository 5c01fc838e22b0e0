"""Paths through an embedded network."""
