"""The network that every analysis works on."""

from daskmux.network.labels import Label, label_array
from daskmux.network.multiplex import DIRECTION_NAMES, Multiplex

__all__ = ["DIRECTION_NAMES", "Label", "Multiplex", "label_array"]
