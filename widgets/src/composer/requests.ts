// What the rest of the application asks a panel's composer to do.

import { useEffect } from "preact/hooks";
import type { Destination } from "./destination";
import { cellItem } from "./items";

/** The argument `compose` of `wuu:open`. Sending leaves the person's own draft alone. */
export type Compose = {
  text?: string;
  notebook?: string;
  cells?: { id: string; number: number }[];
  send?: boolean;
};

export function useComposeRequest(request: Compose | null, done: () => void, to: Destination) {
  const opening = !!to.feed && !to.session && !to.feed.failure.value;
  useEffect(() => {
    if (!request || opening) return;
    // The request is taken up again once the new session is showing.
    if (!to.writable) return to.select("");
    done();
    const { text = "", notebook, cells = [], send } = request;
    const items = notebook ? cells.map(({ id, number }) => cellItem(notebook, id, number)) : [];
    if (send) to.send({ text, items, ...(notebook && { binding: { notebook } }) });
    else to.outbox.restore(to.key, { text, items });
  }, [request, opening, to.key]);
}
