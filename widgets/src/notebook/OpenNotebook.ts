// One open notebook, as the host reads and changes it.

import type { ICellModel, ICodeCellModel } from "@jupyterlab/cells";
import type { IOutput } from "@jupyterlab/nbformat";
import type { NotebookPanel } from "@jupyterlab/notebook";
import type { Contents } from "@jupyterlab/services";
import type {
  Applied,
  ApplyChange,
  CellOutline,
  NotebookOutline,
  ShowOutputs,
  WholeCell,
} from "../generated/wire";
import { Cells, isCode } from "./cells";
import { rewrite } from "./documents";
import { differs, runOf } from "./merge";
import { cutShort, kindsOf, showOutputs } from "./outputs";
import { type FileKeeper, Syncing } from "./Syncing";

type Change = ApplyChange["change"];

/** A cell that the agent runs. It is `overtaken` once the user has started it as well. */
interface Run {
  shown: readonly IOutput[] | null;
  overtaken: boolean;
}

export class OpenNotebook {
  private readonly cells: Cells;
  private readonly syncing: Syncing;
  private readonly runs = new Map<string, Run>();
  private lastInput = 0;

  constructor(
    private readonly context: NotebookPanel["context"],
    contents: Contents.IManager,
    views: () => NotebookPanel[],
    keeper: FileKeeper,
  ) {
    this.cells = new Cells(context.model, views);
    this.syncing = new Syncing(context, contents, this.cells, keeper, (replaced) => {
      for (const id of replaced) this.endRun(id);
    });
    context.model.contentChanged.connect(() => {
      this.lastInput = Date.now();
    });
  }

  async catchUpWithAgent(): Promise<void> {
    // If the file cannot be read now, the next save or request tries again.
    await this.syncing.inTurn(() => this.syncing.catchUp("agent")).catch(() => {});
  }

  /** The host says again which cells run. */
  reconnected(): void {
    for (const id of this.runs.keys()) this.endRun(id);
    this.catchUpWithAgent();
  }

  outline(): Promise<NotebookOutline | null> {
    return this.whenCurrent("inTurn", async () => {
      const running = this.cells.running();
      const cells = this.cells.all().map((cell) => outlineOf(cell, running.has(cell.id)));
      const unsaved = this.syncing.base && differs(this.cells, this.syncing.base);
      const { model } = this.context;
      const language = model.getMetadata("kernelspec")?.language || model.defaultKernelLanguage;
      const edited = unsaved ? this.lastInput : 0;
      return { language: `${language}`, lasting_ids: model.nbformatMinor >= 5, cells, edited };
    });
  }

  cell(id: string, limit: number): WholeCell | null {
    const content = this.cells.find(id)?.toJSON();
    if (!content) return null;
    if (new Blob([JSON.stringify(content)]).size <= limit) return { content, cut: false };
    const outputs = cutShort((content.outputs ?? []) as IOutput[], limit / 4);
    return { content: { ...content, outputs, attachments: {} }, cut: true };
  }

  apply(change: Change, stop: AbortSignal): Promise<Applied | null> {
    return this.whenCurrent("toSave", async () => {
      // A tab that wakes up late finds that the host has done the work without it.
      if (stop.aborted) return null;
      const { model, contentsModel, localPath } = this.context;
      if (model.readOnly || contentsModel?.writable === false) {
        throw new Error(`${localPath} is read-only, so it was left as it is.`);
      }
      const verdict = this.asAgent(() => this.make(change));
      if (verdict !== "done") return { verdict, version: null, unsaved: null };
      try {
        await this.syncing.save();
      } catch (error) {
        if (this.context.isDisposed) return null;
        return { verdict, version: null, unsaved: `It could not be saved: ${error}` };
      }
      if (this.context.isDisposed) return null;
      return { verdict, version: this.context.contentsModel?.hash ?? null, unsaved: null };
    });
  }

  show({ id, keep, outputs, running }: ShowOutputs): boolean {
    const cell = this.cells.find(id);
    if (!running) this.endRun(id);
    if (!running || !cell || !isCode(cell)) return !running;
    const run = this.runs.get(id) ?? { shown: null, overtaken: false };
    this.runs.set(id, run);
    run.overtaken ||= this.cells.running().has(id);
    if (run.overtaken) return true;
    cell.executionState = "running";
    if (!outputs) return true;
    if (keep > (run.shown?.length ?? 0)) return false;
    const wanted = [...(run.shown ?? []).slice(0, keep), ...(outputs as IOutput[])];
    this.asAgent(() => setOutputs(cell, wanted, run.shown, null, true));
    run.shown = wanted;
    // These outputs are the host's to save, so a merge may replace them.
    const base = this.syncing.base?.cells.get(id);
    if (base) base.run = runOf(cell);
    return true;
  }

  /** The check and the change are one step, which is what keeps the user's typing safe. */
  private make(change: Change): Applied["verdict"] {
    if ("after" in change && change.after !== null && !this.cells.find(change.after)) {
      return "missing";
    }
    if (change.type === "insert") {
      this.cells.insert(change.after, { ...change.content, id: change.id });
      return "done";
    }
    const cell = this.cells.find(change.id);
    if (!cell) return "missing";
    if ("expected" in change && cell.sharedModel.getSource().toWellFormed() !== change.expected) {
      return "changed";
    }
    if (change.type === "edit") {
      rewrite(cell, change.source);
      return "done";
    }
    const run = this.runs.get(cell.id);
    // The user's run of a cell, even one that is over by now, has cleared what the agent's showed.
    const cleared = !!run?.shown?.length && isCode(cell) && cell.executionCount !== null;
    if (this.cells.running().has(cell.id) || run?.overtaken || cleared) return "running";
    if (change.type === "outputs") {
      if (!isCode(cell)) return "changed";
      const outputs = change.outputs as IOutput[];
      cell.executionState = "running"; // Which also notes the source that the outputs belong to.
      setOutputs(cell, outputs, run?.shown ?? null, change.count, change.trusted);
      cell.executionState = "idle";
      this.runs.delete(cell.id);
      return "done";
    }
    if (this.cells.isFocused(cell.id)) return "focused";
    if (change.type === "move") this.cells.move(cell.id, change.after);
    else this.cells.remove(cell.id);
    return "done";
  }

  private endRun(id: string): void {
    const cell = this.cells.find(id);
    if (this.runs.delete(id) && cell && isCode(cell) && !this.cells.running().has(id)) {
      cell.executionState = "idle";
    }
  }

  private asAgent<T>(work: () => T): T {
    const { lastInput } = this;
    const result = work();
    this.lastInput = lastInput;
    return result;
  }

  private whenCurrent<T>(
    how: "inTurn" | "toSave",
    work: () => Promise<T | null>,
  ): Promise<T | null> {
    return this.syncing[how](async () => {
      // A tab that cannot read the file could not save it either, so the host goes without it.
      const there = await this.syncing.catchUp("anyone").catch(() => false);
      return there && !this.context.isDisposed ? work() : null;
    });
  }
}

function setOutputs(
  cell: ICodeCellModel,
  outputs: readonly IOutput[],
  shown: readonly IOutput[] | null,
  count: number | null,
  trusted: boolean,
): void {
  // The old outputs go first: trusting the cell would run the scripts in them.
  if (!shown) cell.outputs.clear();
  cell.trusted = trusted;
  cell.executionCount = count;
  showOutputs(cell, outputs, shown);
}

function outlineOf(cell: ICellModel, running: boolean): CellOutline {
  const tags = cell.getMetadata("tags");
  return {
    id: cell.id,
    kind: cell.type,
    source: cell.sharedModel.getSource(),
    tags: Array.isArray(tags) ? tags.map(String) : [],
    editable: cell.getMetadata("editable") !== false,
    deletable: cell.getMetadata("deletable") !== false,
    count: isCode(cell) ? cell.executionCount : null,
    shows: isCode(cell) ? kindsOf(cell) : [],
    running,
  };
}
