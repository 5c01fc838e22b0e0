"""The directed geometric model: hidden coordinates, and the edges that follow from them."""
