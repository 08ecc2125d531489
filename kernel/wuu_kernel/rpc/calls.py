"""How a method is declared: once, as a record of its parameters with the type of its result."""

from functools import cache
from typing import Any, ClassVar, Generic, Literal, Protocol, TypeVar, get_args, get_origin

from wuu_kernel.records.base import Record

R = TypeVar("R")


class Call(Record, Generic[R], frozen=True, forbid_unknown_fields=True):
    """A request whose answer is an `R`.

    `method` is `service.verb`. A call that is `read_only` is open to users who may only read.
    `only_for` keeps it to one kind of caller.
    """

    method: ClassVar[str]
    read_only: ClassVar[bool] = False
    only_for: ClassVar[Literal["user", "plugin"] | None] = None


class Link(Protocol):
    """One side of a connection, whether that is a socket, a pipe or a function call."""

    async def call(self, request: Call[R]) -> R:
        """Wait for the answer. Cancelling the wait cancels the work on the other side."""

    def notify(self, request: Call[None]) -> None:
        """Send without waiting. Notifications arrive in order."""


@cache
def result_type(declared: type[Call[Any]]) -> Any:
    bases = declared.__orig_bases__  # type: ignore[attr-defined]
    return next(get_args(base)[0] for base in bases if get_origin(base) is Call)


def service_of(method: str) -> str:
    return method.rpartition(".")[0]
