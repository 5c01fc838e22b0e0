"""The interactive page of a result. Python prepares its data, and `scripts/` draws it."""
