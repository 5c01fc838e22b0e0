"""Hidden coordinates of one layer, inferred from its edges.

The model is the directed S¹ model of Front. Phys. (2021), doi:10.3389/fphy.2021.755567. Each node
has a copy as a source and a copy as a target, and each copy has an angle θ and a hidden degree κ.
Two copies are joined with probability 1 / (1 + χ^β), where χ is their arc over scale · κ κ'.
`chain` runs the whole inference, and the other modules are its steps.
"""
