// The JupyterLab extension. It places the anywidget modules, and draws nothing itself.

import {
  ILayoutRestorer,
  type JupyterFrontEnd,
  type JupyterFrontEndPlugin,
} from "@jupyterlab/application";
import { ICommandPalette, WidgetTracker } from "@jupyterlab/apputils";
import { IEditorLanguageRegistry } from "@jupyterlab/codemirror";
import { IDefaultFileBrowser } from "@jupyterlab/filebrowser";
import { INotebookTracker } from "@jupyterlab/notebook";
import { IRenderMimeRegistry } from "@jupyterlab/rendermime";
import { IStateDB } from "@jupyterlab/statedb";
import { IStatusBar } from "@jupyterlab/statusbar";
import { LabIcon } from "@jupyterlab/ui-components";
import { addAreas } from "../areas";
import { cellsPlugin } from "../cells";
import { notebookPlugin } from "../notebook";
import { addSettings, SETTINGS } from "../settings/command";
import { addAppearanceCommands } from "../themes/commands";
import { askingPlugin } from "./asking";
import { editorsPlugin } from "./editors";
import svgstr from "./icon.svg";
import type { Modules, Opening } from "./modules";
import { PanelWidget } from "./PanelWidget";
import { OUTPUT_RANK, TURN_MIME_TYPE, TurnOutput } from "./TurnOutput";

const OPEN = "wuu:open";
const SIDEBAR_SESSION = "wuu:sidebar-session";

const icon = new LabIcon({ name: "wuu:icon", svgstr });

function activate(
  app: JupyterFrontEnd,
  rendermime: IRenderMimeRegistry,
  languages: IEditorLanguageRegistry | null,
  notebooks: INotebookTracker | null,
  files: IDefaultFileBrowser | null,
  restorer: ILayoutRestorer | null,
  state: IStateDB | null,
  palette: ICommandPalette | null,
  statusBar: IStatusBar | null,
): void {
  const server = app.serviceManager.serverSettings;
  const showFile = (path: string, how: "open" | "reveal") =>
    app.commands.execute(how === "open" ? "docmanager:open" : "filebrowser:go-to-path", { path });
  const openSettings = (page?: string) => app.commands.execute(SETTINGS, { page });
  const lab = { server, rendermime, languages, notebooks, files, open, showFile, openSettings };
  let modules: Promise<Modules> | undefined;
  const load = () => {
    modules ??= import("./modules").then(({ bindModules }) => bindModules({ ...lab, openView }));
    return modules;
  };

  const createRenderer = () => new TurnOutput(load, rendermime);
  rendermime.addFactory({ safe: true, mimeTypes: [TURN_MIME_TYPE], createRenderer }, OUTPUT_RANK);

  addAppearanceCommands(app, palette, async () => (await load()).workbench());

  const sidebar = new PanelWidget(load, null);
  sidebar.id = "wuu-panel";
  sidebar.title.icon = icon;
  sidebar.title.caption = "wuu";
  sidebar.node.style.minWidth = "var(--jp-sidebar-min-width)";
  // On the right, JupyterLab's notifications would cover the composer.
  app.shell.add(sidebar, "left", { rank: 150, type: "wuu" });
  restorer?.add(sidebar, sidebar.id);
  if (state) rememberSession(sidebar, state);

  const parts = { app, state, palette, statusBar, session: () => sidebar.model.get("session") };
  const { openView, areas } = addAreas(parts, load, rendermime, restorer);
  addSettings(app, load, areas, restorer, palette);

  const tabs = new WidgetTracker<PanelWidget>({ namespace: "wuu" });
  restorer?.restore(tabs, {
    command: OPEN,
    args: ({ id, model }) => ({ id, area: "main", session: model.get("session") }),
    name: ({ id }) => id,
  });

  function addTab(session: string | null, id = `wuu-tab-${Date.now()}`): PanelWidget {
    const tab = new PanelWidget(load, session);
    tab.id = id;
    tab.title.icon = icon;
    tab.title.label = "wuu";
    tab.title.closable = true;
    tab.model.on("change:title", () => {
      tab.title.label = tab.model.get("title");
    });
    tab.model.on("change:session", () => tabs.save(tab));
    app.shell.add(tab, "main", { type: "wuu" });
    tabs.add(tab);
    return tab;
  }

  function open({ session = null, area, id, compose }: Opening): void {
    const showing = (tab: PanelWidget) => !id && !!session && tab.model.get("session") === session;
    const panel = area === "main" ? (tabs.find(showing) ?? addTab(session, id)) : sidebar;
    if (session !== null) panel.model.set("session", session);
    if (compose) panel.model.set("compose", compose);
    app.shell.activateById(panel.id);
    panel.activate();
  }

  app.commands.addCommand(OPEN, {
    label: ({ area }) => (area === "main" ? "Open wuu in a Tab" : "Open wuu"),
    describedBy: {
      args: {
        type: "object",
        properties: {
          session: { type: "string" },
          area: { enum: ["main"] },
          compose: { type: "object" },
        },
      },
    },
    execute: (args) => open(args as Opening),
  });
  palette?.addItem({ command: OPEN, category: "wuu" });
  palette?.addItem({ command: OPEN, category: "wuu", args: { area: "main" } });
}

async function rememberSession({ model }: PanelWidget, state: IStateDB): Promise<void> {
  model.on("change:session", () => state.save(SIDEBAR_SESSION, model.get("session") || null));
  const saved = await state.fetch(SIDEBAR_SESSION);
  if (typeof saved === "string" && model.get("session") === null) model.set("session", saved);
}

const plugin: JupyterFrontEndPlugin<void> = {
  id: "wuu-jupyter:plugin",
  description: "Shows wuu's sessions in panels and in cells.",
  autoStart: true,
  requires: [IRenderMimeRegistry],
  optional: [
    IEditorLanguageRegistry,
    INotebookTracker,
    IDefaultFileBrowser,
    ILayoutRestorer,
    IStateDB,
    ICommandPalette,
    IStatusBar,
  ],
  activate,
};

export default [plugin, notebookPlugin, cellsPlugin, askingPlugin, editorsPlugin];
