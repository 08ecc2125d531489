// Binds the anywidget modules to JupyterLab. This is loaded when the first one is shown.

import { Clipboard } from "@jupyterlab/apputils";
import type { IEditorLanguageRegistry } from "@jupyterlab/codemirror";
import type { IDefaultFileBrowser } from "@jupyterlab/filebrowser";
import type { INotebookTracker } from "@jupyterlab/notebook";
import type { IRenderMimeRegistry } from "@jupyterlab/rendermime";
import type { ServerConnection } from "@jupyterlab/services";
import { inserterOf } from "../cells/insertion";
import type { Compose } from "../composer/requests";
import { panelModule } from "../modules/panel";
import { turnModule } from "../modules/turn";
import { viewModule } from "../modules/view";
import type { Platform } from "../platform";
import { workbenchesOf } from "../plugins/workbenches";
import { pageConnection } from "./connection";
import { highlight } from "./highlight";
import { labShell } from "./shell";

/** The arguments of `wuu:open`. */
export type Opening = { session?: string | null; area?: "main"; id?: string; compose?: Compose };

export interface Lab {
  server: ServerConnection.ISettings;
  rendermime: IRenderMimeRegistry;
  languages: IEditorLanguageRegistry | null;
  notebooks: INotebookTracker | null;
  files: IDefaultFileBrowser | null;
  open(opening: Opening): void;
  openSettings(page?: string): void;
  openView: Platform["openView"];
  showFile: Platform["showFile"];
}

export type Modules = ReturnType<typeof bindModules>;

export function bindModules(lab: Lab) {
  const { server, rendermime, languages } = lab;
  const shell = labShell(lab);
  const platform: Platform = {
    connection: pageConnection(server),
    highlight: languages ? (code, name) => highlight(languages, code, name) : undefined,
    typeset: (element) => rendermime.latexTypesetter?.typeset(element),
    openView: lab.openView,
    showFile: lab.showFile,
    copy: (text) => Clipboard.copyToSystem(text),
    inserter: (code, language) =>
      shell.notebook.value ? inserterOf(lab.notebooks, code, language) : undefined,
    showSession: (session) => lab.open({ session }),
  };
  return {
    platform,
    shell,
    workbench: () => workbenchesOf(platform).opened(),
    view: viewModule(platform),
    turn: turnModule(platform),
    panel: panelModule(platform, shell),
  };
}
