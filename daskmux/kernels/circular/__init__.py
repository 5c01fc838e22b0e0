"""Statistics of angles."""
