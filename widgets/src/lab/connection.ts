// JupyterLab's one connection to the host, which the panels, the cells and the notebooks share.

import type { ServerConnection } from "@jupyterlab/services";
import { Connection } from "../client/connection";

let connection: Connection | undefined;

export function pageConnection(server: ServerConnection.ISettings): Connection {
  connection ??= new Connection(() => openSocket(server));
  return connection;
}

function openSocket({ wsUrl, token, appendToken, WebSocket }: ServerConnection.ISettings) {
  const query = appendToken && token ? `?token=${encodeURIComponent(token)}` : "";
  return new WebSocket(`${wsUrl.replace(/\/?$/, "/")}wuu/ws${query}`);
}
