"""Random streams that depend on what is drawn, never on which task or worker draws it."""

import hashlib
import json

import numpy as np


def stream(seed: int, *key: object) -> np.random.Generator:
    """The generator for `seed` and a key of JSON values: a purpose, parameters, a run's index."""
    digest = hashlib.blake2b(json.dumps(key, sort_keys=True).encode(), digest_size=16).digest()
    return np.random.default_rng(np.random.SeedSequence([seed, int.from_bytes(digest)]))
