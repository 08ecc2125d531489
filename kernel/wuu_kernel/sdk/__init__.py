"""All that a plugin needs. A whole plugin is a module with a `setup(ctx: Context)` function.

The modules re-exported here hold the calls for `ctx.call` (`sessions`, `turns`, `catalog`,
`driving`), the hook points with their payloads (`hooks`), the log's entries (`events`), and the
errors.
"""

from wuu_kernel import errors
from wuu_kernel.api import catalog, driving, hooks, sessions, turns
from wuu_kernel.api.plugin import Stored, Update
from wuu_kernel.errors import ProviderError, ToolError, WuuError
from wuu_kernel.guest.context import Context
from wuu_kernel.guest.drivers import Driver, Run
from wuu_kernel.guest.functions import run as run_function
from wuu_kernel.guest.pictures import picture_of
from wuu_kernel.guest.providers import Emit, Provider
from wuu_kernel.guest.services import Service, Storage
from wuu_kernel.guest.tools import Execution
from wuu_kernel.guest.views import Mount
from wuu_kernel.records import events
from wuu_kernel.records.content import (
    AssistantMessage,
    Content,
    Image,
    Message,
    Reasoning,
    ReplyPart,
    Text,
    ToolCall,
    ToolMessage,
    ToolResult,
    UserMessage,
    calls_of,
    text_of,
)
from wuu_kernel.records.models import Delta, ModelRequest, ProviderStatus, Reply, Stop, Usage
from wuu_kernel.records.plugins import (
    CommandResult,
    DriverDescriptor,
    Invocation,
    PromptText,
    TurnRef,
)
from wuu_kernel.records.sessions import (
    Attachment,
    Binding,
    Checkpoint,
    Lifecycle,
    Origin,
    Presentation,
    Session,
    Turn,
)
from wuu_kernel.records.tools import Preview, Review, ToolOutput, ToolPolicy, ToolSchema, Undone
from wuu_kernel.records.views import Area, ViewSpec
from wuu_kernel.runtimes.trees import ProcessTree
from wuu_kernel.scope import Effect
from wuu_kernel.scrubbing import SECRET_NAME

__all__ = [
    "SECRET_NAME",
    "Area",
    "AssistantMessage",
    "Attachment",
    "Binding",
    "Checkpoint",
    "CommandResult",
    "Content",
    "Context",
    "Delta",
    "Driver",
    "DriverDescriptor",
    "Effect",
    "Emit",
    "Execution",
    "Image",
    "Invocation",
    "Lifecycle",
    "Message",
    "ModelRequest",
    "Mount",
    "Origin",
    "Presentation",
    "Preview",
    "ProcessTree",
    "PromptText",
    "Provider",
    "ProviderError",
    "ProviderStatus",
    "Reasoning",
    "Reply",
    "ReplyPart",
    "Review",
    "Run",
    "Service",
    "Session",
    "Stop",
    "Storage",
    "Stored",
    "Text",
    "ToolCall",
    "ToolError",
    "ToolMessage",
    "ToolOutput",
    "ToolPolicy",
    "ToolResult",
    "ToolSchema",
    "Turn",
    "TurnRef",
    "Undone",
    "Update",
    "Usage",
    "UserMessage",
    "ViewSpec",
    "WuuError",
    "calls_of",
    "catalog",
    "driving",
    "errors",
    "events",
    "hooks",
    "picture_of",
    "run_function",
    "sessions",
    "text_of",
    "turns",
]
