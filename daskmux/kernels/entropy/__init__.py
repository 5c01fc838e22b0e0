"""Von Neumann entropies of layers and of their weighted sums, in bits."""
