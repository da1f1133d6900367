"""Short fingerprints that tell whether an input has changed since it was last used."""

import hashlib
import json
from dataclasses import fields, is_dataclass


def fingerprint(*values: object) -> str:
    return _digest(json.dumps(values, sort_keys=True, default=_plain))


def stored_name(*texts: object) -> str:
    """Stands for a user's text in the name of a table or column. Warehouses hold these, so it must never change."""
    return _digest(str(texts))


def _plain(value: object) -> object:
    """For dataclasses, and for dates, paths and decimals."""
    return {own.name: getattr(value, own.name) for own in fields(value)} if is_dataclass(value) else str(value)


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=8).hexdigest()
