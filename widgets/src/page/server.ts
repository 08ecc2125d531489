// The Jupyter server that served this page, for front ends without the JupyterLab extension.

const config = JSON.parse(document.getElementById("jupyter-config-data")?.textContent ?? "{}");

export const token: string = config.token ?? "";

export function serverUrl(path: string): URL {
  return new URL(`${config.baseUrl ?? document.body.dataset.baseUrl ?? "/"}${path}`, location.href);
}
