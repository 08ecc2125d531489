// The `_esm` of TurnWidget. Notebooks may save it, so it only fetches the real module.

import type { Render } from "@anywidget/types";
import { serverUrl, token } from "./server";

const page = globalThis as { wuuTurnModule?: Promise<{ default: { render: Render } }> };

/** JupyterHub refuses a plain `import()`, which can send no headers. */
async function load() {
  const headers = new Headers(token ? { Authorization: `token ${token}` } : {});
  headers.set("X-XSRFToken", /\b_xsrf=([^;]*)/.exec(document.cookie)?.[1] ?? "");
  const response = await fetch(serverUrl("wuu/static/turn.js"), { headers });
  if (!response.ok) throw new Error(response.statusText);
  const source = new Blob([await response.text()], { type: "text/javascript" });
  return import(URL.createObjectURL(source));
}

const render: Render = async (view) => {
  try {
    page.wuuTurnModule ??= load();
    return (await page.wuuTurnModule).default.render(view);
  } catch {
    page.wuuTurnModule = undefined;
    view.el.textContent = "This page cannot reach wuu. The answer appears here when the turn ends.";
  }
};

export default { render };
