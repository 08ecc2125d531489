// The cells of the notebook in front, as the composer needs them.

import type { Cell } from "@jupyterlab/cells";
import type { INotebookTracker, Notebook } from "@jupyterlab/notebook";
import { signal } from "@preact/signals";
import type { CellSummary, Selection } from "../platform";

export function watchSelection(notebooks: INotebookTracker | null) {
  const selection = signal<Selection | null>(null);
  let frame = 0;

  function read() {
    const panel = notebooks?.currentWidget;
    panel?.model?.contentChanged.connect(changed); // Connecting twice has no effect.
    const next = panel && !panel.isDisposed ? selectionOf(panel.content) : null;
    if (JSON.stringify(next) !== JSON.stringify(selection.peek())) selection.value = next;
  }

  /** The editor learns of a new selection after the document does. */
  function changed() {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(read);
  }

  notebooks?.currentChanged.connect(changed);
  notebooks?.activeCellChanged.connect(changed);
  notebooks?.selectionChanged.connect(changed);
  document.addEventListener("selectionchange", changed);
  read();
  return selection;
}

/** Those that hold something, from the active one on and then round. */
export function cellsOf(notebook?: Notebook): CellSummary[] {
  const all = (notebook?.widgets ?? []).map((cell, at) => ({
    id: cell.model.id,
    number: at + 1,
    source: sourceOf(cell),
  }));
  const active = Math.max(notebook?.activeCellIndex ?? 0, 0);
  return [...all.slice(active), ...all.slice(0, active)].filter(({ source }) => source.trim());
}

function selectionOf(notebook: Notebook): Selection | null {
  const cells = notebook.widgets.flatMap((cell, at) =>
    notebook.isSelectedOrActive(cell) ? { id: cell.model.id, number: at + 1 } : [],
  );
  const cell = notebook.activeCell;
  if (cells.length > 1) return { cells, text: "" };
  return cell && sourceOf(cell).trim() ? { cells, text: selectedText(cell) } : null;
}

function selectedText(cell: Cell): string {
  const { editor } = cell;
  if (!editor || ("rendered" in cell && cell.rendered)) return "";
  const { start, end } = editor.getSelection();
  const [from, to] = [editor.getOffsetAt(start), editor.getOffsetAt(end)];
  return sourceOf(cell).substring(from, to); // It takes its ends in either order.
}

const sourceOf = (cell: Cell) => cell.model.sharedModel.getSource();
