// What stands above the composer: why a session is not moving.

import type { Action } from "../client/hooks";
import type { Session, WorkspaceInfo } from "../generated/wire";
import { usePlatform, useShell } from "../platform";
import { Button } from "../ui/Button";
import { Notice } from "../ui/states";

interface PausedProps {
  session: Session;
  action: Action;
  /** What the last turn, just above, says of its end. */
  said?: string | null;
}

export function Paused({ session, action, said }: PausedProps) {
  const { connection } = usePlatform();
  const { pause, queued } = session;
  if (!pause || (pause.until && pause.until * 1000 < Date.now())) return null;
  if (pause.reason === "stopped" && queued === 0) return null;
  const resume = () => connection.call("sessions.continue", { session: session.id });
  const button = (
    <Button disabled={action.busy} onClick={() => action.run(resume)}>
      Continue
    </Button>
  );
  return (
    <Notice
      variant={pause.reason === "stopped" ? "info" : "warning"}
      component="paused"
      action={button}
    >
      {pause.message === said ? "This session is paused." : pause.message}
    </Notice>
  );
}

export function ReadOnly({ session, workspace }: { session: Session; workspace?: WorkspaceInfo }) {
  const { connection, showSession } = usePlatform();
  const shell = useShell();
  if (session.visibility === "plugin") {
    return (
      <Notice variant="info" component="read-only">
        This is a private session of the plugin {session.owner}. You can read it, but not write to
        it.
      </Notice>
    );
  }

  async function fork(driver: string) {
    showSession?.((await connection.call("sessions.fork", { session: session.id, driver })).id);
  }

  const items = (workspace?.drivers ?? []).map(({ id, title }) => ({
    label: title,
    run: () => fork(id),
  }));
  const button = items.length > 0 && (
    <Button aria-haspopup="menu" onClick={(event) => shell.menu(event.currentTarget, items)}>
      Fork onto another driver
    </Button>
  );
  return (
    <Notice variant="warning" component="read-only" action={button}>
      {session.read_only}
    </Notice>
  );
}
