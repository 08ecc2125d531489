// The little of the areas that JupyterLab needs at start-up.

import type { ILayoutRestorer } from "@jupyterlab/application";
import type { IRenderMimeRegistry } from "@jupyterlab/rendermime";
import type { Modules } from "../lab/modules";
import { OUTPUT_RANK } from "../lab/TurnOutput";
import type { ViewRequest } from "../platform";
import type { Areas, LabParts } from "./areas";
import { Tabs } from "./tabs";
import { VIEW_MIME_TYPE, ViewOutput } from "./ViewOutput";

export function addAreas(
  parts: Omit<LabParts, "tabs">,
  load: () => Promise<Modules>,
  rendermime: IRenderMimeRegistry,
  restorer: ILayoutRestorer | null,
): { areas: () => Promise<Areas>; openView: (request: ViewRequest) => Promise<void> } {
  const createRenderer = () => new ViewOutput(load);
  rendermime.addFactory({ safe: false, mimeTypes: [VIEW_MIME_TYPE], createRenderer }, OUTPUT_RANK);

  const tabs: Tabs = new Tabs(parts.app, restorer, async (tab) => (await areas()).draw(tab));
  const watching = parts.app.restored
    .then(() => Promise.all([import("./demand"), load()]))
    .then(([{ areasOnDemand }, { platform, shell }]) =>
      areasOnDemand({ ...parts, tabs }, platform, shell),
    );
  const areas = async () => (await watching)();
  return { areas, openView: async (request) => (await areas()).openView(request) };
}
