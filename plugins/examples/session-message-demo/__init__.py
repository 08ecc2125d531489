"""Each command sends to the session in which it is run."""

from wuu_kernel.sdk import (
    Context,
    Invocation,
    Lifecycle,
    Presentation,
    Turn,
    errors,
    hooks,
    sessions,
)

BUSY = "The session is busy, so nothing was sent."


def setup(ctx: Context) -> None:
    ctx.require("sessions", 1)

    async def send(session: str, text: str, key: str | None, cause: str) -> Turn | None:
        """People go first: a busy session rejects the message, and records nothing."""
        shown = Presentation(text, "row", "Session message demo")
        request = sessions.Send(session, text, key, "reject", presentation=shown, cause=cause)
        try:
            return await ctx.call(request)
        except errors.SessionBusy:
            return None

    @ctx.command
    async def kickoff(invocation: Invocation) -> str:
        """Start one turn."""
        turn = await send(_session(invocation), invocation.text or "Say hello.", None, "kickoff")
        return f"Started {turn.id}." if turn else BUSY

    @ctx.command
    async def once(invocation: Invocation) -> str:
        """Start a turn, however often this is run."""
        text = invocation.text or "Say hello once."
        try:
            turn = await send(_session(invocation), text, "once", "once")
        except errors.RequestConflict:
            return "That key was used for another text."
        return f"Started {turn.id}." if turn else BUSY

    @ctx.command
    async def loop(invocation: Invocation) -> str:
        """Start a turn, and continue it for some rounds."""
        turn = await send(_session(invocation), invocation.text or "Begin.", None, "round 1")
        return f"Started {turn.id}." if turn else BUSY

    # A durable hook may hear of one turn twice. The key makes the second send a no-op.
    @ctx.hook(hooks.TURN_LIFECYCLE, durable=True)
    async def continue_loop(event: Lifecycle) -> None:
        turn = event.turn
        if turn and turn.state == "completed" and (turn.cause or "").startswith("round "):
            done = int((turn.cause or "").removeprefix("round "))
            if done < ctx.options["rounds"]:
                await send(turn.session, "Go on.", f"after {turn.id}", f"round {done + 1}")


def _session(invocation: Invocation) -> str:
    if invocation.session is None:
        raise errors.InvalidRequest("Run this command in a session.")
    return invocation.session.id
