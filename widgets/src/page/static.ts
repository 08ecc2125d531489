// Loads ES modules from the Jupyter server, which gives them only to those who are signed in.

import { serverUrl, token } from "./server";

/** JupyterHub refuses a plain `import()`, which can send no headers. */
export async function importModule<Module>(path: string): Promise<Module> {
  const headers = new Headers(token ? { Authorization: `token ${token}` } : {});
  headers.set("X-XSRFToken", /\b_xsrf=([^;]*)/.exec(document.cookie)?.[1] ?? "");
  const response = await fetch(serverUrl(path), { headers });
  if (!response.ok) throw new Error(`${path} cannot be loaded: ${response.statusText}`);
  const url = URL.createObjectURL(new Blob([await response.text()], { type: "text/javascript" }));
  return import(/* webpackIgnore: true */ url);
}
