"""Hidden coordinates of one layer, inferred from its edges."""
