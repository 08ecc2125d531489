"""Who is calling, as the host has verified it, and what that allows."""

from dataclasses import dataclass

from wuu_kernel.errors import Forbidden, NotFound
from wuu_kernel.plugins.generation import Generation
from wuu_kernel.records.sessions import Origin, Session
from wuu_kernel.rpc.calls import Link


@dataclass(frozen=True)
class Caller:
    """A user, with the `link` back to their client; or a plugin's `generation` in a `workspace`."""

    origin: Origin
    read_only: bool = False
    link: Link | None = None
    generation: Generation | None = None
    workspace: str | None = None

    @property
    def plugin(self) -> str | None:
        return self.generation.plugin if self.generation else None

    def check_sees(self, session: Session) -> Session:
        """Users can audit everything. A plugin sees its workspace's shared sessions and its own."""
        if self.plugin is None:
            return session
        visible = session.visibility == "user" or session.owner == self.plugin
        if not visible or session.workspace != self.workspace:
            raise NotFound(f"There is no session {session.id!r}.")
        return session

    def check_uses(self, session: Session) -> Session:
        """Sending to a session, or building on it."""
        if self.check_sees(session).visibility == "plugin" and self.plugin is None:
            raise Forbidden(f'This session is private to plugin "{session.owner}".')
        return session

    def check_manages(self, session: Session) -> Session:
        if self.plugin and self.check_sees(session).owner != self.plugin:
            raise Forbidden(f'Plugin "{self.plugin}" can manage only the sessions that it made.')
        return self.check_uses(session)
