"""The network that every analysis works on."""

from daskmux.network.display import DIRECTION_NAMES
from daskmux.network.labels import Label, label_array
from daskmux.network.multiplex import Multiplex, checked_network

__all__ = ["DIRECTION_NAMES", "Label", "Multiplex", "checked_network", "label_array"]
