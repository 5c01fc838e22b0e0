"""Users' own functions, and any analysis over many networks."""
