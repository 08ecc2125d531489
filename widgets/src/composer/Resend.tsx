// Editing a message and retrying a turn. Both fork, so the session itself stays as it was.

import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Connection } from "../client/connection";
import { useAction } from "../client/hooks";
import { hasEnded, type TurnView } from "../client/turn";
import type { Input } from "../generated/wire";
import { usePlatform } from "../platform";
import { isOwn } from "../transcript/InputMessage";
import { Button } from "../ui/Button";
import type { Draft, Outbox } from "./outbox";

export interface Writing {
  session: string;
  outbox: Outbox;
  select: (session: string) => void;
}

/** It is null wherever there is no composer. */
export const WritingContext = createContext<Writing | null>(null);

export function canResend(turn: TurnView): turn is TurnView & { input: Input } {
  return !!turn.input && isOwn(turn.input) && turn.started && hasEnded(turn);
}

export function useResend(turn: TurnView): Partial<Record<"edit" | "retry", () => unknown>> {
  const { connection } = usePlatform();
  const writing = useContext(WritingContext);
  if (!writing || !canResend(turn)) return {};
  const { session, outbox, select } = writing;
  return {
    edit() {
      const current = outbox.draft(session);
      const editing = { turn: turn.id, before: current.editing?.before ?? current };
      outbox.replace(session, { ...draftOf(turn.input), editing });
      select(session);
    },
    retry: () =>
      retry(connection, writing, turn).catch((error: Error) => {
        outbox.error.value = error.message;
      }),
  };
}

/** The message goes with what it had, to the notebook that it had. */
export async function retry(
  connection: Connection,
  { session, outbox, select }: Writing,
  turn: TurnView & { input: Input },
): Promise<void> {
  const { binding } = await connection.call("sessions.turn", { turn: turn.id });
  const fork = await outbox.forkBefore(session, turn.id, select);
  outbox.send(fork, { ...draftOf(turn.input), binding });
}

function draftOf({ text, attachments = [] }: Input): Draft {
  return { text, items: attachments.map((each) => ({ kind: "ready", ...each })) };
}

export function Resend({ turn }: { turn: TurnView }) {
  const { edit, retry } = useResend(turn);
  const action = useAction();
  if (!edit || !retry) return null;
  return (
    <>
      <Button icon="edit" title="Edit and resend" onClick={edit} />
      <Button
        icon="refresh"
        title="Retry"
        disabled={action.busy}
        onClick={() => action.run(async () => retry())}
      />
    </>
  );
}
