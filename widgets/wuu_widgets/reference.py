"""How a cell's output names a turn, so that JupyterLab can draw it with no notebook kernel."""

TURN_MIME_TYPE = "application/vnd.wuu.turn+json"


def turn_reference(session: str, turn: str) -> dict[str, dict[str, str]]:
    """Part of a MIME bundle. Put a plain form beside it, for readers who lack the session."""
    return {TURN_MIME_TYPE: {"session": session, "turn": turn}}
