"""Short fingerprints that tell whether an input has changed since it was last used."""

import hashlib


def fingerprint(*values: object) -> str:
    return hashlib.blake2b(repr(values).encode(), digest_size=8).hexdigest()
