// A button under each cell that has failed.

import { type Cell, CodeCell } from "@jupyterlab/cells";
import type { Notebook } from "@jupyterlab/notebook";
import { LabIcon } from "@jupyterlab/ui-components";
import { type PanelLayout, Widget } from "@lumino/widgets";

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
  let button: Widget | null = null;

  function update() {
    if (hasError(cell) === !!button) return;
    button?.dispose();
    button = button ? null : fixButton(onClick);
    if (button) (cell.layout as PanelLayout).addWidget(button);
  }

  cell.model.outputs.changed.connect(update, cell);
  update();
}

/** It wears JupyterLab's own classes, since wuu's styles load only with a panel. */
function fixButton(onClick: () => void): Widget {
  const node = document.createElement("button");
  node.className = "jp-Button jp-mod-minimal jp-mod-small";
  node.style.cssText = `display: flex; align-items: center; gap: 6px; margin: 4px 0 0 ${INDENT};
    color: var(--jp-ui-font-color1); font-family: inherit; font-size: var(--jp-ui-font-size1)`;
  // Without this, the notebook would take Enter on the button for a command of its own.
  Object.assign(node.dataset, { wuuComponent: "fix-error", lmSuppressShortcuts: "" });
  const icon = LabIcon.resolve({ icon: "wuu:icon" }).element({ tag: "span", display: "flex" });
  node.append(icon, "Fix this error");
  node.addEventListener("click", onClick);
  return new Widget({ node });
}
