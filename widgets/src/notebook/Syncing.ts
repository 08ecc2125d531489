// Keeps an open notebook in step with a file that the agent writes too, so that saving never
// meets JupyterLab's "File Changed" dialog on the agent's account.

import type { NotebookPanel } from "@jupyterlab/notebook";
import { type Contents, ServerConnection } from "@jupyterlab/services";
import type { Cells } from "./cells";
import { adoptVersion } from "./documents";
import { type Base, merge, snapshot } from "./merge";

type Context = NotebookPanel["context"];

/** What the host knows and decides about the notebook's file. */
export interface FileKeeper {
  isAgents(version: string): Promise<boolean>;
  /** Nobody else writes the file during `work`. */
  reserving<T>(work: () => Promise<T>): Promise<T>;
}

export class Syncing {
  /** Null under collaboration, which does all this by itself. */
  base: Base | null;

  private queue: Promise<unknown> = Promise.resolve();
  /** The hash of the file that `base` describes. The context forgets its own on a rename. */
  private version: string | null | undefined;
  private readonly write: () => Promise<void>;

  constructor(
    private readonly context: Context,
    private readonly contents: Contents.IManager,
    private readonly cells: Cells,
    private readonly keeper: FileKeeper,
    private readonly onReplaced: (ids: string[]) => void,
  ) {
    this.write = context.save.bind(context);
    this.base = context.model.collaborative ? null : snapshot(cells);
    if (!this.base) return;
    this.version = context.contentsModel?.hash;
    const revert = context.revert.bind(context);
    context.revert = async () => {
      await revert();
      this.agree(snapshot(cells));
    };
    // Two saves at once take each other for a change on disk, so the user's wait their turn too.
    context.save = () =>
      this.toSave(async () => {
        await this.catchUp("agent").catch(() => {}); // The save reports what is wrong.
        await this.save();
      });
  }

  inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.queue.then(() => this.cells.noticeFinishedRuns()).then(work);
    this.queue = done.catch(() => {});
    return done;
  }

  /** In turn, and with the file reserved. */
  toSave<T>(work: () => Promise<T>): Promise<T> {
    return this.inTurn(() => (this.base ? this.keeper.reserving(work) : work()));
  }

  /** Call it within `toSave`. */
  async save(): Promise<void> {
    const [before, saved] = [this.base, this.base && snapshot(this.cells)];
    await this.write();
    // Over a change that is not the agent's, the user may have chosen to reload instead.
    if (saved && this.base === before) this.agree(saved);
  }

  /** Call it in turn. Merges in a change by `whom`. False if the file is no longer there. */
  async catchUp(whom: "agent" | "anyone"): Promise<boolean> {
    if (!this.base) return true;
    const { context, contents } = this;
    const path = context.path;
    try {
      const { hash } = await contents.get(path, { content: false, hash: true });
      if (!hash || hash === this.version) return true;
      if (whom === "agent" && !(await this.keeper.isAgents(hash))) return true;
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

  private agree(base: Base): void {
    this.base = base;
    this.version = this.context.contentsModel?.hash;
  }

  private take(file: Contents.IModel, base: Base): void {
    const { dirty } = this.context.model;
    const [merged, replaced] = merge(this.cells, base, file.content);
    this.context.model.dirty = dirty;
    adoptVersion(this.context, file);
    this.agree(merged);
    this.onReplaced(replaced);
  }
}
