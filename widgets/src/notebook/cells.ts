// The cells of one open notebook, and the edits that leave the user's focus and cursor in place.

import type { CodeCell, ICellModel, ICodeCellModel } from "@jupyterlab/cells";
import type { INotebookModel, NotebookPanel } from "@jupyterlab/notebook";

export function isCode(cell: ICellModel): cell is ICodeCellModel {
  return cell.type === "code";
}

export class Cells {
  private readonly finished = new WeakSet<object>();

  constructor(
    readonly model: INotebookModel,
    private readonly views: () => NotebookPanel[],
  ) {}

  all(): ICellModel[] {
    return [...this.model.cells];
  }

  find(id: string): ICellModel | undefined {
    const index = this.index(id);
    return index < 0 ? undefined : this.model.cells.get(index);
  }

  /** Those that the user has started or queued from this tab. */
  running(): Set<string> {
    return new Set(this.unfinished().map((cell) => cell.model.id));
  }

  /** A cell keeps its request after the run, and only a promise tells that the run is over. */
  async noticeFinishedRuns(): Promise<void> {
    for (const { outputArea } of this.unfinished()) {
      const { future } = outputArea;
      const finish = () => this.finished.add(future);
      future.done.then(finish, finish);
    }
    await Promise.resolve();
  }

  /** Moving or deleting a cell destroys its editor. */
  isFocused(id: string): boolean {
    return this.views().some(
      ({ content: { activeCell } }) => activeCell?.model.id === id && activeCell.editor?.hasFocus(),
    );
  }

  insert(after: string | null, content: object): void {
    const index = after === null ? 0 : this.index(after) + 1;
    this.model.sharedModel.insertCell(index, structuredClone(content) as { cell_type: string });
  }

  remove(id: string): void {
    this.model.sharedModel.deleteCell(this.index(id));
  }

  move(id: string, after: string | null): void {
    const from = this.index(id);
    const behind = after === null ? 0 : this.index(after) + 1;
    this.views()[0]?.content.moveCell(from, behind > from ? behind - 1 : behind);
  }

  private unfinished(): CodeCell[] {
    const widgets = this.views().flatMap(({ content }) => content.widgets);
    return (widgets.filter((cell) => isCode(cell.model)) as CodeCell[]).filter(
      ({ outputArea: { future } }) => future && !future.isDisposed && !this.finished.has(future),
    );
  }

  private index(id: string): number {
    return this.model.sharedModel.cells.findIndex((cell) => cell.id === id);
  }
}
