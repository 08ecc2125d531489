// The modules for cells, bound to the server of whatever page loads them.

import type { RenderProps } from "@anywidget/types";
import { Connection } from "../client/connection";
import { type TurnState, turnModule } from "../modules/turn";
import { type ViewState, viewModule } from "../modules/view";
import { serverUrl } from "./server";

const address = serverUrl("wuu/ws").href.replace(/^http/, "ws");
const platform = { connection: new Connection(() => new WebSocket(address)) };

export default {
  render: (props: RenderProps<TurnState & ViewState>) =>
    (props.model.get("view") ? viewModule : turnModule)(platform).render(props),
};
