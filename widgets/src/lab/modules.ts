// Binds the anywidget modules to JupyterLab. This is loaded when the first one is shown.

import type { IEditorLanguageRegistry } from "@jupyterlab/codemirror";
import type { IDefaultFileBrowser } from "@jupyterlab/filebrowser";
import type { INotebookTracker } from "@jupyterlab/notebook";
import type { IRenderMimeRegistry } from "@jupyterlab/rendermime";
import type { ServerConnection } from "@jupyterlab/services";
import { Connection } from "../client/connection";
import { panelModule } from "../modules/panel";
import { turnModule } from "../modules/turn";
import type { Platform } from "../platform";
import { highlight } from "./highlight";
import { labShell } from "./shell";

/** The arguments of `wuu:open`. */
export type Opening = { session?: string | null; area?: "main"; id?: string };

export interface Lab {
  server: ServerConnection.ISettings;
  rendermime: IRenderMimeRegistry;
  languages: IEditorLanguageRegistry | null;
  notebooks: INotebookTracker | null;
  files: IDefaultFileBrowser | null;
  open(opening: Opening): void;
}

export type Modules = ReturnType<typeof bindModules>;

export function bindModules(lab: Lab) {
  const { server, rendermime, languages } = lab;
  const platform: Platform = {
    connection: new Connection(() => openSocket(server)),
    highlight: languages ? (code, name) => highlight(languages, code, name) : undefined,
    typeset: (element) => rendermime.latexTypesetter?.typeset(element),
    showSession: (session) => lab.open({ session }),
  };
  return { turn: turnModule(platform), panel: panelModule(platform, labShell(lab)) };
}

function openSocket({ wsUrl, token, appendToken, WebSocket }: ServerConnection.ISettings) {
  const query = appendToken && token ? `?token=${encodeURIComponent(token)}` : "";
  return new WebSocket(`${wsUrl.replace(/\/?$/, "/")}wuu/ws${query}`);
}
