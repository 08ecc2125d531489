// Code from an answer as a new cell, under the active one. It is never run.

import type { INotebookTracker, NotebookPanel } from "@jupyterlab/notebook";

const SHELLS = ["bash", "sh", "shell"];

/** Nothing, if the notebook in front has no place for code in this language. */
export function inserterOf(notebooks: INotebookTracker | null, code: string, language: string) {
  const panel = notebooks?.currentWidget;
  const cell = panel && !panel.model?.readOnly && cellFor(panel, code, language.toLowerCase());
  if (!panel || !cell) return undefined;
  return () => {
    const notebook = panel.content;
    const at = notebook.activeCellIndex + 1;
    notebook.model?.sharedModel.insertCell(at, cell);
    notebook.deselectAll();
    notebook.activeCellIndex = at;
    notebook.scrollToItem(at).catch(() => {}); // The cell may be gone before it is in view.
  };
}

function cellFor({ model }: NotebookPanel, source: string, language: string) {
  const own = (model?.defaultKernelLanguage || "python").toLowerCase();
  const python = own === "python";
  if (["", own, ...(python ? ["py", "python3", "ipython"] : [])].includes(language)) {
    return { cell_type: "code", source };
  }
  if (python && SHELLS.includes(language))
    return { cell_type: "code", source: `%%bash\n${source}` };
  return ["markdown", "md"].includes(language) ? { cell_type: "markdown", source } : null;
}
