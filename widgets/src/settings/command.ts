// The command `wuu:settings` and its tab. This is all of the settings that JupyterLab starts with.

import type { ILayoutRestorer, JupyterFrontEnd } from "@jupyterlab/application";
import { type ICommandPalette, WidgetTracker } from "@jupyterlab/apputils";
import { AreaTab, type Place } from "../areas/AreaTab";
import type { Areas } from "../areas/areas";
import { iconPath } from "../kit/icons";
import { PageModel } from "../lab/model";
import type { Modules } from "../lab/modules";
import type { SettingsState } from "./Settings";

export const SETTINGS = "wuu:settings";

const PLACE: Place = {
  area: "main",
  name: "settings",
  title: "wuu Settings",
  icon: iconPath("settings"),
};

export function addSettings(
  { commands, shell }: JupyterFrontEnd,
  load: () => Promise<Modules>,
  areas: () => Promise<Areas>,
  restorer: ILayoutRestorer | null,
  palette: ICommandPalette | null,
): void {
  const tracker = new WidgetTracker<AreaTab>({ namespace: "wuu-settings" });
  const model = new PageModel<SettingsState>({ page: "models" });
  model.on("change:page", () => tracker.forEach((tab) => void tracker.save(tab)));

  async function draw({ node }: AreaTab) {
    const [{ settingsModule }, { platform }] = await Promise.all([import("./module"), load()]);
    return settingsModule(platform, areas).render({ model, el: node });
  }

  function addTab(): AreaTab {
    const tab = new AreaTab(PLACE, draw);
    shell.add(tab, "main");
    tracker.add(tab);
    return tab;
  }

  commands.addCommand(SETTINGS, {
    label: "wuu Settings",
    describedBy: { args: { type: "object", properties: { page: { type: "string" } } } },
    execute({ page }) {
      if (typeof page === "string") model.set("page", page);
      shell.activateById((tracker.currentWidget ?? addTab()).id);
    },
  });
  palette?.addItem({ command: SETTINGS, category: "wuu" });
  restorer?.restore(tracker, {
    command: SETTINGS,
    args: () => ({ page: model.get("page") }),
    name: () => "settings",
  });
}
