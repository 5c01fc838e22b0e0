"""A result as files for other programs."""
