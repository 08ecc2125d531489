// The cells of one open notebook, and the edits that leave the user's focus and cursor in place.

import type { Cell, CodeCell, ICellModel, ICodeCellModel } from "@jupyterlab/cells";
import type { INotebookModel, NotebookPanel } from "@jupyterlab/notebook";

export function isCode(cell: ICellModel): cell is ICodeCellModel {
  return cell.type === "code";
}

export class Cells {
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
    const waits = (cell: Cell) =>
      isCode(cell.model) && (cell as CodeCell).outputArea.future?.isDisposed === false;
    const widgets = this.views().flatMap(({ content }) => content.widgets.filter(waits));
    return new Set(widgets.map((cell) => cell.model.id));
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

  private index(id: string): number {
    return this.model.sharedModel.cells.findIndex((cell) => cell.id === id);
  }
}

/** Replaces only what differs, so that cursors before and after it stay with their text. */
export function rewrite({ sharedModel }: ICellModel, source: string): void {
  const [old, wanted] = [[...sharedModel.getSource()], [...source]];
  const shortest = Math.min(old.length, wanted.length);
  let start = 0;
  while (start < shortest && old[start] === wanted[start]) start++;
  let end = 0;
  while (end < shortest - start && old.at(-1 - end) === wanted.at(-1 - end)) end++;
  const offset = (characters: number) => old.slice(0, characters).join("").length;
  const text = wanted.slice(start, wanted.length - end).join("");
  sharedModel.updateSource(offset(start), offset(old.length - end), text);
}
