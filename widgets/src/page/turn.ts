// The turn module, bound to the server of whatever page loads it.

import { Connection } from "../client/connection";
import { turnModule } from "../modules/turn";
import { serverUrl } from "./server";

const address = serverUrl("wuu/ws").href.replace(/^http/, "ws");

export default turnModule({ connection: new Connection(() => new WebSocket(address)) });
