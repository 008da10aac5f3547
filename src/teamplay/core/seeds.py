"""Seeds and identities that follow from names alone."""

import hashlib
import json


def digest(*labels: object) -> str:
    return hashlib.sha256(json.dumps(labels).encode()).hexdigest()[:16]


def derive_seed(*labels: object) -> int:
    """A seed of its own for each tuple of labels, such as (experiment's seed, role, index)."""
    return int(digest(*labels), 16) % 2**31
