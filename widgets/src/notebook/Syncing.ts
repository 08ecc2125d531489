// Keeps an open notebook in step with a file that the agent writes too, so that saving never
// meets JupyterLab's "File Changed" dialog on the agent's account.

import type { NotebookPanel } from "@jupyterlab/notebook";
import { type Contents, ServerConnection } from "@jupyterlab/services";
import type { Cells } from "./cells";
import { type Base, merge, snapshot } from "./merge";

type Context = NotebookPanel["context"];

export class Syncing {
  /** Null under collaboration, which does all this by itself. */
  base: Base | null;

  private queue: Promise<unknown> = Promise.resolve();
  private busy = false;
  private readonly write: () => Promise<void>;

  constructor(
    private readonly context: Context,
    private readonly contents: Contents.IManager,
    private readonly cells: Cells,
    private readonly isAgents: (version: string) => Promise<boolean>,
    private readonly onReplaced: (ids: string[]) => void,
  ) {
    this.write = context.save.bind(context);
    this.base = context.model.collaborative ? null : snapshot(cells);
    if (!this.base) return;
    let version = context.contentsModel?.hash;
    context.fileChanged.connect((_, { hash }) => {
      // Outside a save or a merge, a new version means that the notebook was reloaded.
      if (!this.busy && hash !== version) this.base = snapshot(cells);
      version = hash;
    });
    // Two saves at once take each other for a change on disk, so the user's wait their turn too.
    context.save = () =>
      this.inTurn(async () => {
        await this.catchUp("agent").catch(() => {}); // The save reports what is wrong.
        await this.save();
      });
  }

  inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.queue.then(work);
    this.queue = done.catch(() => {});
    return done;
  }

  /** Call it in turn. */
  async save(): Promise<void> {
    const [saved, before] = [this.base && snapshot(this.cells), this.base];
    let completed = false;
    const hear = (_: unknown, state: string) => {
      completed = state === "completed";
    };
    this.context.saveState.connect(hear);
    try {
      await this.write();
    } finally {
      this.context.saveState.disconnect(hear);
    }
    if (completed && before) this.base = saved;
  }

  /** Call it in turn. Merges in a change by `whom`. False if the file is no longer there. */
  async catchUp(whom: "agent" | "anyone"): Promise<boolean> {
    if (!this.base) return true;
    const { context, contents } = this;
    const path = context.path;
    try {
      const { hash } = await contents.get(path, { content: false, hash: true });
      if (!hash || hash === context.contentsModel?.hash) return true;
      if (whom === "agent" && !(await this.isAgents(hash))) return true;
      const file = await contents.get(path, { type: "notebook", content: true, hash: true });
      if (!context.isDisposed && path === context.path) this.take(file, this.base);
      return true;
    } catch (error) {
      const missing =
        error instanceof ServerConnection.ResponseError && error.response.status === 404;
      if (!missing) throw error;
      return path !== context.path && this.catchUp(whom);
    }
  }

  private take(file: Contents.IModel, base: Base): void {
    const { dirty } = this.context.model;
    const [merged, replaced] = merge(this.cells, base, file.content);
    this.context.model.dirty = dirty;
    this.busy = true;
    // JupyterLab has no public way to say which version of the file a document has taken in.
    (this.context as unknown as { _updateContentsModel(file: object): void })._updateContentsModel(
      file,
    );
    this.busy = false;
    this.base = merged;
    this.onReplaced(replaced);
  }
}
