// The JupyterLab plugin through which the agent reads and edits the notebooks that this tab has open.

import type { JupyterFrontEndPlugin } from "@jupyterlab/application";
import { INotebookTracker } from "@jupyterlab/notebook";

export const notebookPlugin: JupyterFrontEndPlugin<void> = {
  id: "wuu-jupyter:notebook",
  description: "Lets wuu's agent work in open notebooks, beside their unsaved edits.",
  autoStart: true,
  optional: [INotebookTracker],
  activate({ serviceManager }, tracker: INotebookTracker | null) {
    if (!tracker) return;
    const start = () => {
      tracker.widgetAdded.disconnect(start);
      import("./tab").then(({ serveNotebooks }) => serveNotebooks(tracker, serviceManager));
    };
    if (tracker.size) start();
    else tracker.widgetAdded.connect(start);
  },
};
