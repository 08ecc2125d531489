// Tells the host which notebooks this tab has open, and passes its requests to them.

import type { INotebookTracker, NotebookPanel } from "@jupyterlab/notebook";
import type { ServiceManager } from "@jupyterlab/services";
import { pageConnection } from "../lab/connection";
import { OpenNotebook } from "./OpenNotebook";
import type { FileKeeper } from "./Syncing";

const RESERVING_MS = 15_000;

export function serveNotebooks(tracker: INotebookTracker, services: ServiceManager.IManager): void {
  const connection = pageConnection(services.serverSettings);
  // Several views of one notebook share a context.
  const open = new Map<NotebookPanel["context"], OpenNotebook>();
  const at = (path: string) => [...open].find(([context]) => context.localPath === path)?.[1];

  function announce(): void {
    const paths = [...open.keys()].map((context) => context.localPath);
    // It is said again when the connection is back. A user who may only read is refused.
    connection.call("notebook.hold", { paths }).catch(() => {});
  }

  // A save must never wait for a connection, or for long on another tab.
  function keeperOf(context: NotebookPanel["context"]): FileKeeper {
    const connected = () => connection.status.peek() === "open";
    return {
      isAgents: async (version) =>
        connected() &&
        connection.call("notebook.is_agent_version", { path: context.localPath, version }),
      async reserving(work) {
        if (!connected()) return work();
        const path = context.localPath;
        const reserve = (reserved: boolean, signal?: AbortSignal) =>
          connection.call("notebook.reserve", { path, reserved }, signal).catch(() => {});
        await reserve(true, AbortSignal.timeout(RESERVING_MS));
        try {
          return await work();
        } finally {
          reserve(false);
        }
      },
    };
  }

  async function add({ context }: NotebookPanel): Promise<void> {
    await context.ready;
    // Another drive has files of its own under the same paths. Collaboration's is the server's.
    const elsewhere = context.path !== context.localPath && !context.model.collaborative;
    if (context.isDisposed || open.has(context) || elsewhere) return;
    const views = () => tracker.filter((panel) => panel.context === context);
    const notebook = new OpenNotebook(context, services.contents, views, keeperOf(context));
    const arrive = () => {
      announce();
      notebook.catchUpWithAgent();
    };
    open.set(context, notebook);
    context.pathChanged.connect(arrive);
    context.disposed.connect(() => {
      open.delete(context);
      announce();
    });
    arrive();
  }

  connection.serve("tab.outline", ({ path }) => at(path)?.outline() ?? null);
  connection.serve("tab.cell", ({ path, id, limit }) => at(path)?.cell(id, limit) ?? null);
  connection.serve("tab.apply", ({ path, change }, stop) => at(path)?.apply(change, stop) ?? null);
  connection.serve("tab.show", (request) => at(request.path)?.show(request) ?? false);
  connection.serve("tab.catch_up", async ({ path }) => {
    await at(path)?.catchUpWithAgent();
    return null;
  });
  connection.onOpen(() => {
    announce();
    for (const notebook of open.values()) notebook.reconnected();
  }, new AbortController().signal);
  tracker.forEach(add);
  tracker.widgetAdded.connect((_, panel) => add(panel));
}
