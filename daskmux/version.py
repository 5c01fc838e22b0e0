"""Apart from the public names, so that any layer can ask for it."""

VERSION = "0.2.0"
