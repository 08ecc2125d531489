"""The stated limits on input. Anything larger gets a quick refusal that names the limit."""

from wuu_kernel.errors import InvalidRequest

KIB = 1024
MIB = 1024 * KIB

INPUT_BYTES = 128 * KIB
ATTACHMENT_BYTES = 20 * MIB
KEY_CHARACTERS = 128
TITLE_CHARACTERS = 200
QUEUED_INPUTS = 1000
STORED_VALUE_BYTES = MIB
MESSAGE_BYTES = 32 * MIB
TOOLS_PER_PLUGIN = 64
SESSION_DEPTH = 8
PLUGIN_EVENTS_PER_TURN = 10_000

JSON_FILE_BYTES = MIB
PACKAGE_ENTRIES = 10_000
PACKAGE_DEPTH = 64
PACKAGE_BYTES = 512 * MIB
DESKTOP_MODULE_BYTES = 10 * MIB
WIRE_LINE_BYTES = 4 * MIB
UNDELIVERED_EVENTS = 1000

# Tool output is cut, not refused: the model sees the first figure and the store keeps the second.
SHOWN_OUTPUT_CHARACTERS = 16_000
KEPT_OUTPUT_CHARACTERS = 4_000_000


def check(what: str, size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise InvalidRequest(f"{what} has {size:,} {unit}; the limit is {limit:,}.")
