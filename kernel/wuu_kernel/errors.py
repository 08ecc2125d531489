"""Every error that wuu raises on purpose. Each keeps its type across a connection.

This module imports nothing heavy, so that `import wuu_jupyter` stays instant.
"""

from typing import Any, ClassVar, Literal


class WuuError(Exception):
    """The base of all wuu errors. Its message is written for people."""

    code: ClassVar[int] = -32000

    def details(self) -> dict[str, Any]:
        """The keyword arguments that rebuild this error on the other side of a connection."""
        return {}


class InvalidRequest(WuuError):
    """The request is malformed or past a stated limit. Nothing was changed."""

    code = -32602


class UnknownMethod(WuuError):
    """No such method is served here."""

    code = -32601


class InternalError(WuuError):
    """A fault in the code that served the request. The details are in its log."""

    code = -32603


class NotFound(WuuError):
    """The thing does not exist, or the caller may not see it."""

    code = -32001


class StaleGeneration(WuuError):
    """The plugin generation behind this handle was replaced or disabled."""

    code = -32002


class RequestConflict(WuuError):
    """The request id or name is already in use for something else."""

    code = -32003


class Forbidden(WuuError):
    """The caller lacks the authority for this."""

    code = -32004


class ServiceUnavailable(WuuError):
    """No active plugin provides the service, model or driver."""

    code = -32005


class SessionBusy(WuuError):
    """The session has unfinished work. A rejected send records nothing."""

    code = -32006


class StoreError(WuuError):
    """The store could not be opened or written."""

    code = -32007


class LeaseLost(WuuError):
    """Another host has taken over the session."""

    code = -32008


class ProtocolViolation(WuuError):
    """A driver asked for something that would break one of the host's guarantees."""

    code = -32009


class BudgetExhausted(WuuError):
    """The turn has used up its steps or the day's tokens."""

    code = -32010


class Disconnected(WuuError):
    """The other side of the connection has gone."""

    code = -32011


class PluginError(WuuError):
    """A plugin is invalid, or its code failed."""

    code = -32012


class ToolError(WuuError):
    """Raise this in a tool to give the model an error result with exactly this message."""

    code = -32013


class CheckpointRefused(WuuError):
    """Raise this in `Driver.resume` for a checkpoint that this version cannot read."""

    code = -32014


ProviderFault = Literal["transient", "overflow", "no_vision", "bad_image", "setup", "fatal"]


class ProviderError(WuuError):
    """A model request failed. `fault` tells the provider gateway what to do about it.

    - `transient`: try again, after `retry_after` seconds if given.
    - `overflow`: compact the history and try again. Give `context_window` if the server told it.
    - `no_vision`: try again without images, and remember that.
    - `bad_image`: take the images so far out of this session's history, and try again.
    - `setup`: a key, address or model name is missing or wrong. The message says what to set.
    - `fatal`: give up.
    """

    code = -32015

    def __init__(
        self,
        message: str,
        fault: ProviderFault = "fatal",
        retry_after: float | None = None,
        context_window: int | None = None,
    ) -> None:
        super().__init__(message)
        self.fault = fault
        self.retry_after = retry_after
        self.context_window = context_window

    def details(self) -> dict[str, Any]:
        return {
            "fault": self.fault,
            "retry_after": self.retry_after,
            "context_window": self.context_window,
        }
