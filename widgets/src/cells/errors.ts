// A button under each cell that has failed.

import { type Cell, CodeCell } from "@jupyterlab/cells";
import type { Notebook } from "@jupyterlab/notebook";
import { LabIcon, ToolbarButton } from "@jupyterlab/ui-components";
import type { PanelLayout } from "@lumino/widgets";

const INDENT = "calc(var(--jp-cell-prompt-width) + var(--jp-cell-collapser-width))";

/** A cell that the person interrupted has nothing to fix. */
export function hasError(cell: Cell): boolean {
  if (!(cell instanceof CodeCell)) return false;
  const { outputs } = cell.model;
  for (let at = outputs.length - 1; at >= 0; at--) {
    const output = outputs.get(at);
    if (output.type === "error") return output.toJSON().ename !== "KeyboardInterrupt";
  }
  return false;
}

export function offerFixes(notebook: Notebook, fix: (cell: Cell) => void): void {
  const watched = new WeakSet<Cell>();
  // A cell that is out of view has no layout yet, and is taken up when it first shows.
  const watch = (cell: Cell) => {
    if (!(cell instanceof CodeCell) || watched.has(cell)) return;
    watched.add(cell);
    cell.ready.then(() => cell.isDisposed || followErrors(cell, () => fix(cell)));
  };
  const watchAll = () => notebook.widgets.forEach(watch);
  const watchModel = () => {
    notebook.model?.cells.changed.connect(watchAll, notebook);
    watchAll();
  };
  notebook.modelChanged.connect(watchModel);
  watchModel();
}

function followErrors(cell: CodeCell, onClick: () => void): void {
  let button: ToolbarButton | null = null;

  function update() {
    if (hasError(cell) === !!button) return;
    button?.dispose();
    button = button ? null : fixButton(onClick);
    if (button) (cell.layout as PanelLayout).addWidget(button);
  }

  cell.model.outputs.changed.connect(update, cell);
  update();
}

function fixButton(onClick: () => void): ToolbarButton {
  const icon = LabIcon.resolve({ icon: "wuu:icon" });
  const button = new ToolbarButton({ icon, label: "Fix this error", onClick });
  // Without this, the notebook would take Enter on the button for a command of its own.
  Object.assign(button.node.dataset, { wuuComponent: "fix-error", lmSuppressShortcuts: "" });
  Object.assign(button.node.style, { marginLeft: INDENT, height: "24px" });
  return button;
}
