// Messages that wait: for the host to have them, or for their turn.

import type { Feed } from "../client/feed";
import type { Action } from "../client/hooks";
import { usePlatform } from "../platform";
import { summaryOf } from "../transcript/InputMessage";
import { Button } from "../ui/Button";
import type { Outbox } from "./outbox";

export function queuedTurns(feed: Feed | null) {
  return [...(feed?.turns.value.values() ?? [])].flatMap(({ id, state, input, steers }) =>
    input && state === "queued" && !feed?.steered.value.has(id) ? { id, input, steers } : [],
  );
}

interface Props {
  feed: Feed | null;
  outbox: Outbox;
  action: Action;
}

export function Queue({ feed, outbox, action }: Props) {
  const { connection } = usePlatform();
  const cancel = (turn: string) =>
    action.run(() => connection.deliver("sessions.cancel", { turn }));
  return (
    <ul class="wuu-queue" data-wuu-component="queue" aria-label="Waiting messages">
      {queuedTurns(feed).map(({ id, input, steers }) => (
        <li key={id} data-wuu-state="queued">
          <span class="wuu-label">{steers ? "Steering" : "Queued"}</span>
          <span class="wuu-line">{summaryOf(input) || input.attachments?.at(-1)?.label}</span>
          <Button icon="close" title="Cancel this message" onClick={() => cancel(id)} />
        </li>
      ))}
      {outbox.sending.value.map(({ text, items }) => (
        <li data-wuu-state="sending">
          <span class="wuu-label">Sending</span>
          <span class="wuu-line">{text || items.at(-1)?.label}</span>
        </li>
      ))}
    </ul>
  );
}
