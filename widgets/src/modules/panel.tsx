// The anywidget module of the whole panel. Any custom message asks it to take the focus.

import type { RenderProps } from "@anywidget/types";
import { Panel, type PanelState } from "../panel/Panel";
import { type Platform, type Shell, ShellContext } from "../platform";
import { mount } from "./mount";

export const panelModule = (platform: Platform, shell: Shell) => ({
  render({ model, el }: Pick<RenderProps<PanelState>, "model" | "el">) {
    return mount(
      el,
      platform,
      <ShellContext.Provider value={shell}>
        <Panel model={model} />
      </ShellContext.Provider>,
    );
  },
});
