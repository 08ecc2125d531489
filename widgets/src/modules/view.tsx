// The anywidget module that shows a plugin's View in a cell.

import type { RenderProps } from "@anywidget/types";
import type { Platform } from "../platform";
import { InWorkspace } from "../plugins/skin";
import { PluginView } from "../views/PluginView";
import { mount } from "./mount";

export interface ViewState {
  plugin: string;
  view: string;
  path: string;
  binding: Record<string, string>;
  session: string | null;
  context: unknown;
}

export const viewModule = (platform: Platform) => ({
  render({ model, el }: Pick<RenderProps<ViewState>, "model" | "el">) {
    el.classList.add("wuu-cell-view");
    el.dataset.lmSuppressShortcuts = "true"; // Enter on a button is not for the notebook.
    return mount(
      el,
      platform,
      <InWorkspace path={model.get("path")}>
        <PluginView
          plugin={model.get("plugin")}
          view={model.get("view")}
          binding={model.get("binding")}
          session={model.get("session")}
          context={model.get("context")}
        />
      </InWorkspace>,
    );
  },
});
