// Keeps the page's style sheets in line with the chosen theme and the active plugins.

import { effect, signal } from "@preact/signals";
import type { Workbench } from "../plugins/workbench";
import type { Workbenches } from "../plugins/workbenches";
import { type Mode, themeCss } from "./palette";
import { type Sheet, wear } from "./sheets";

declare module "../plugins/generation" {
  interface Kinds {
    style: string;
  }
}

export function keepDressed({ current, all }: Workbenches): void {
  const page = pageMode();
  effect(() => {
    const workbench = current.value;
    const dress = workbench?.dress.value;
    const sheets = all.value.flatMap(stylesOf);
    if (workbench && dress) {
      const { theme, css } = dress;
      const extend = !!workbench.appearance.value.extend_theme;
      const sheet = sheetOf(workbench, theme.plugin);
      const tokens = themeCss(theme, { page: page.value, extend, report: sheet("").report });
      sheets.unshift(sheet(tokens));
      if (css) sheets.push(sheet(css));
    }
    wear(sheets);
  });
}

const sheetOf =
  (workbench: Workbench, plugin: string) =>
  (css: string): Sheet => ({ plugin, css, report: (text) => workbench.report(plugin, text) });

function stylesOf(workbench: Workbench): Sheet[] {
  return workbench.plugins.value.flatMap(({ id, added }) =>
    added("style").map(sheetOf(workbench, id)),
  );
}

/** JupyterLab says on the page whether its theme is light. Elsewhere, the browser knows. */
function pageMode() {
  const browser = matchMedia("(prefers-color-scheme: dark)");
  const read = (): Mode => {
    const light = document.body.dataset.jpThemeLight;
    return (light ? light === "false" : browser.matches) ? "dark" : "light";
  };
  const mode = signal(read());
  const changed = () => {
    mode.value = read();
  };
  browser.addEventListener("change", changed);
  new MutationObserver(changed).observe(document.body, {
    attributeFilter: ["data-jp-theme-light"],
  });
  return mode;
}
