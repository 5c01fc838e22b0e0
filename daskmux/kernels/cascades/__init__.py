"""Attacks on a multiplex, the failures that follow, and the components that are left."""
