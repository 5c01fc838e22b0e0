"""Comparisons, descriptions and null models of layers."""
