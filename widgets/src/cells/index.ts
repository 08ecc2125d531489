// Commands that put a cell to the agent, in the cell's menu, in the palette and under an error.

import type { JupyterFrontEnd, JupyterFrontEndPlugin } from "@jupyterlab/application";
import { ICommandPalette } from "@jupyterlab/apputils";
import { INotebookTracker, type Notebook } from "@jupyterlab/notebook";
import { LabIcon } from "@jupyterlab/ui-components";
import type { Compose } from "../composer/requests";
import { hasError, offerFixes } from "./errors";

const FIX = "wuu:fix-cell";
const MOST_CELLS = 20;

interface CellCommand {
  label: string;
  /** Without it, the person writes the message. */
  text?: string;
}

const COMMANDS: Record<string, CellCommand> = {
  "wuu:explain-cell": {
    label: "Explain",
    text: "Explain what this does and what its output shows. Change nothing.",
  },
  [FIX]: {
    label: "Fix this error",
    text: "Fix this error. Find its cause first, then correct the cell and run it.",
  },
  "wuu:ask-about-cell": { label: "Ask about this cell" },
};

function activate(
  app: JupyterFrontEnd,
  notebooks: INotebookTracker,
  palette: ICommandPalette | null,
): void {
  for (const [command, { label, text }] of Object.entries(COMMANDS)) {
    const cells = () => cellsFor(command, notebooks.currentWidget?.content);
    app.commands.addCommand(command, {
      label: ({ palette }) => (palette && label === "Explain" ? "Explain this cell" : label),
      icon: ({ palette }) => (palette ? undefined : LabIcon.resolve({ icon: "wuu:icon" })),
      describedBy: { args: { type: "object", properties: { palette: { type: "boolean" } } } },
      isEnabled: () => cells().length > 0,
      isVisible: ({ palette }) => !!palette || command !== FIX || cells().length > 0,
      execute() {
        const notebook = notebooks.currentWidget?.context.path;
        const compose: Compose = { text, notebook, cells: cells(), send: !!text };
        if (compose.cells?.length) return app.commands.execute("wuu:open", { compose } as never);
      },
    });
    app.contextMenu.addItem({ command, selector: ".jp-Notebook .jp-Cell", rank: 0.1 });
    palette?.addItem({ command, category: "wuu", args: { palette: true } });
  }
  app.contextMenu.addItem({ type: "separator", selector: ".jp-Notebook .jp-Cell", rank: 0.2 });

  notebooks.widgetAdded.connect((_, panel) =>
    offerFixes(panel.content, (cell) => {
      panel.content.deselectAll();
      panel.content.activeCellIndex = panel.content.widgets.indexOf(cell);
      app.commands.execute(FIX);
    }),
  );
}

function cellsFor(command: string, notebook?: Notebook) {
  const cells = (notebook?.widgets ?? []).flatMap((cell, at) => {
    const wanted = notebook?.isSelectedOrActive(cell) && (command !== FIX || hasError(cell));
    return wanted ? { id: cell.model.id, number: at + 1 } : [];
  });
  return cells.length <= MOST_CELLS ? cells : [];
}

export const cellsPlugin: JupyterFrontEndPlugin<void> = {
  id: "wuu-jupyter:cells",
  description: "Lets a person ask wuu about a cell, or have it fix one.",
  autoStart: true,
  requires: [INotebookTracker],
  optional: [ICommandPalette],
  activate,
};
