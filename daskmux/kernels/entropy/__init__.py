"""Von Neumann entropies of layers and of their weighted sums, in bits.

Start at `layers`, which prepares the input, and at `exact`, which chooses among the routes
`dense`, `sparse` and `band`. `estimate` is for networks past their reach.
"""
