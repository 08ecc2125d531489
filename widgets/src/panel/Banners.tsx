// What stands above the composer: inputs that wait, and why a session is not moving.

import type { Feed } from "../client/feed";
import type { Action } from "../client/hooks";
import type { Session, WorkspaceInfo } from "../generated/wire";
import { usePlatform, useShell } from "../platform";
import { summaryOf } from "../transcript/InputMessage";
import { Button } from "../ui/Button";
import { Notice } from "../ui/states";
import type { Outbox } from "./outbox";

export function Queue({
  feed,
  outbox,
  action,
}: {
  feed: Feed | null;
  outbox: Outbox;
  action: Action;
}) {
  const { connection } = usePlatform();
  const queued = [...(feed?.turns.value.values() ?? [])].filter(
    ({ id, state }) => state === "queued" && !feed?.steered.value.has(id),
  );
  const cancel = (turn: string) =>
    action.run(() => connection.deliver("sessions.cancel", { turn }));
  return (
    <ul class="wuu-queue" data-wuu-component="queue" aria-label="Waiting messages">
      {queued.map(
        ({ id, input }) =>
          input && (
            <li key={id} data-wuu-state="queued">
              <span class="wuu-label">Queued</span>
              <span class="wuu-line">{summaryOf(input)}</span>
              <Button icon="close" title="Cancel this message" onClick={() => cancel(id)} />
            </li>
          ),
      )}
      {outbox.sending.value.map(({ text }) => (
        <li data-wuu-state="sending">
          <span class="wuu-label">Sending</span>
          <span class="wuu-line">{text}</span>
        </li>
      ))}
    </ul>
  );
}

export function Paused({ session, action }: { session: Session; action: Action }) {
  const { connection } = usePlatform();
  if (!session.pause) return null;
  const resume = () => connection.call("sessions.continue", { session: session.id });
  const button = (
    <Button disabled={action.busy} onClick={() => action.run(resume)}>
      Continue
    </Button>
  );
  return (
    <Notice
      variant={session.pause.reason === "stopped" ? "info" : "warning"}
      component="paused"
      action={button}
    >
      {session.pause.message}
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
