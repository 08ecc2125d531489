"""The `usage` service: what the sessions have spent, and what they may do without asking.

It covers every workspace that the host serves, with private and archived sessions.
"""

from typing import Annotated

from msgspec import Meta

from wuu_kernel.records.base import Record
from wuu_kernel.records.models import Usage
from wuu_kernel.records.sessions import Session
from wuu_kernel.rpc.calls import Call


class UsageSummary(Record, frozen=True, kw_only=True):
    """`unattended_allowance` is today's budget with all that Continue has added to it.

    `spenders` counts the sessions that used tokens, and `unpriced` those of them with no cost.
    `largest` holds the first of them, by cost and then by tokens.
    """

    unattended_tokens: int
    unattended_allowance: int
    total: Usage
    spenders: int
    unpriced: int
    largest: tuple[Session, ...]
    paused: tuple[Session, ...]


class SummariseUsage(Call[UsageSummary], frozen=True):
    method = "usage.summary"
    only_for = "user"
    read_only = True
    limit: Annotated[int, Meta(ge=1, le=100_000)] = 20


class ListLoosened(Call[tuple[Session, ...]], frozen=True):
    """The sessions with grants, or a mode looser than `ask`, the latest first.

    Children are left out: they have only what the session at their top has.
    """

    method = "usage.loosened"
    only_for = "user"
    read_only = True
