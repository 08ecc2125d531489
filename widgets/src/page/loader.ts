// The `_esm` of TurnWidget. Notebooks may save it, so it only fetches the real module.

import type { Render } from "@anywidget/types";
import { importModule } from "./static";

const page = globalThis as { wuuTurnModule?: Promise<{ default: { render: Render } }> };

const render: Render = async (view) => {
  try {
    page.wuuTurnModule ??= importModule("wuu/static/turn.js");
    return (await page.wuuTurnModule).default.render(view);
  } catch {
    page.wuuTurnModule = undefined;
    view.el.textContent = "This page cannot reach wuu. The answer appears here when the turn ends.";
  }
};

export default { render };
