// The host's events, as far as one plugin may hear them.

import type { Session } from "../generated/wire";
import { frozen } from "./frozen";
import type { Workbench } from "./workbench";

export const HOST_EVENTS = ["session.changed", "session.deleted", "session.event"];

export type Listener = (data: unknown, name: string) => unknown;

/** `pattern` is one of the host's events, or a published `plugin/event`, in which `*` is any text. */
export function listen(
  workbench: Workbench,
  plugin: string,
  pattern: string,
  listener: Listener,
  closed: AbortSignal,
): void {
  const { connection } = workbench.platform;
  const tell = (name: string, data: unknown) => listener(frozen(data), name);
  const sees = ({ workspace, visibility, owner }: Session) =>
    workspace === workbench.root && (visibility !== "plugin" || owner === plugin);

  if (pattern.includes("/")) {
    const literal = (part: string) => part.replace(/\W/g, "\\$&");
    const wanted = new RegExp(`^${pattern.split("*").map(literal).join(".*")}$`);
    connection.on(
      "client.plugin_event",
      ({ workspace, name, data }) =>
        workspace === workbench.root && wanted.test(name) && tell(name, data),
      closed,
    );
  } else if (pattern === "session.event") {
    connection.on(
      "client.events",
      ({ session, events }) => {
        if (!workbench.showing.some((shown) => shown.id === session && sees(shown))) return;
        for (const event of events) tell(pattern, { ...event, session });
      },
      closed,
    );
  } else if (HOST_EVENTS.includes(pattern)) {
    connection.on(
      "client.session",
      ({ session, deleted = false }) =>
        sees(session) && deleted === (pattern === "session.deleted") && tell(pattern, session),
      closed,
    );
  } else {
    const known = HOST_EVENTS.join(", ");
    throw new Error(`There is no event "${pattern}". There are: ${known}, and "plugin/event".`);
  }
}
