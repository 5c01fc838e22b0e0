"""One folder for each family of analyses, with their records in its `__init__.py`."""
