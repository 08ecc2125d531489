// The anywidget module of the settings. It and its styles are loaded when they are first opened.

import type { RenderProps } from "@anywidget/types";
import type { Areas } from "../areas/areas";
import { mount } from "../modules/mount";
import type { Platform } from "../platform";
import { installStyles } from "../styles";
import { Settings, type SettingsState } from "./Settings";
import css from "./settings.css";

installStyles().append(css);

export const settingsModule = (platform: Platform, areas: () => Promise<Areas>) => ({
  render({ model, el }: Pick<RenderProps<SettingsState>, "model" | "el">) {
    return mount(el, platform, <Settings model={model} areas={areas} />);
  },
});
