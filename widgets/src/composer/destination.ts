// Where the next message goes: its session, workspace and notebook, and the choices that shape it.

import { useState } from "preact/hooks";
import type { Feed } from "../client/feed";
import { usePluginsRevision, useQuery } from "../client/hooks";
import type { Session, UpdateSession } from "../generated/wire";
import { usePlatform, useShell } from "../platform";
import type { Message, Outbox } from "./outbox";

type Choices = Pick<Session, "model" | "mode"> & { driver: string | null };
type Change = Omit<UpdateSession, "session"> | Pick<Choices, "driver">;

const DEFAULTS: Choices = { model: null, mode: "ask", driver: null };

export type Destination = ReturnType<typeof useDestination>;

export function useDestination(feed: Feed | null, outbox: Outbox, select: (id: string) => void) {
  const { connection } = usePlatform();
  const shell = useShell();
  const [choices, setChoices] = useState(DEFAULTS);
  const [leftOut, setLeftOut] = useState<string | null>(null);

  const key = feed?.id ?? "";
  const session = feed?.session.value;
  const offered = shell.notebook.value ?? session?.binding.notebook ?? null;
  const notebook = offered === leftOut ? null : offered;
  const path = session?.workspace ?? offered ?? shell.folder();
  const catalog = useQuery(
    () => connection.deliver("catalog.describe", { path }),
    [path, connection.status.value, usePluginsRevision()],
  );
  const binding: Session["binding"] = notebook ? { notebook } : {};

  function created(id: string) {
    select(id);
    setChoices(DEFAULTS);
  }

  return {
    ...choices,
    ...(session && { model: session.model, mode: session.mode }),
    feed,
    outbox,
    select,
    /** The key of its draft. */
    key,
    session,
    writable: !(session?.read_only || session?.visibility === "plugin" || feed?.failure.value),
    path,
    workspace: catalog.data,
    error: catalog.error,
    folder: session?.folder ?? catalog.data?.root,
    /** The notebook that could go along, and the one that does. */
    offered,
    notebook,
    binding,
    toggleNotebook: () => setLeftOut(notebook),

    async change(update: Change) {
      if (feed) await connection.call("sessions.update", { ...update, session: feed.id });
      else setChoices({ ...choices, ...update });
    },

    send(message: Message) {
      const bound = { binding, ...message };
      const start = { ...choices, path, binding: bound.binding ?? {} };
      if (!feed) outbox.send(key, bound, outbox.create(start, created));
      else if (!message.editing) outbox.send(key, bound);
      else outbox.send(key, bound, outbox.forkBefore(key, message.editing.turn, select));
    },
  };
}
