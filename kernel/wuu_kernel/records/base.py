"""What all records have in common."""

import secrets

import msgspec


class Record(msgspec.Struct, frozen=True):
    """A frozen value. Change one with `msgspec.structs.replace`."""


class Sparse(Record, frozen=True, omit_defaults=True):
    """A record that is stored often, and so leaves out its default values."""


def new_id(prefix: str) -> str:
    return f"{prefix}{secrets.token_hex(7)}"
