// What the transcript tells Presenters, and where it lets them draw.

import type { ComponentChildren } from "preact";
import type { Activity, TurnView } from "../client/turn";
import type { PluginEvent } from "../generated/wire";
import type { Skin } from "../plugins/skin";
import type { Actions, ItemSnapshot, ToolSnapshot } from "../plugins/targets";

const MESSAGE_TARGETS = [
  "conversation.message",
  "conversation.message.before",
  "conversation.message.after",
] as const;

/** An item is keyed by its kind, and a plugin's event by `plugin/name`. */
export function presentItem(
  skin: Skin,
  keyed: string,
  native: ComponentChildren,
  describe: () => ItemSnapshot,
  more?: Actions<"conversation.item">,
): ComponentChildren {
  const isMessage = keyed === "user" || keyed === "agent";
  const around = isMessage && MESSAGE_TARGETS.some((target) => skin.has(target, keyed));
  if (!around && !skin.has("conversation.item", keyed)) return native;

  const item = describe();
  const actions = { copy: () => navigator.clipboard.writeText(item.text), ...more };
  const offer = { keyed, snapshot: () => item, actions };
  const presented = skin.draw("conversation.item", native, offer);
  if (!around) return presented;
  return (
    <>
      {skin.draw("conversation.message.before", null, offer)}
      {skin.draw("conversation.message", presented, offer)}
      {skin.draw("conversation.message.after", null, offer)}
    </>
  );
}

export function describeEvent(event: PluginEvent, turn: TurnView) {
  const plain = ({ plugin, name, data = null }: PluginEvent) => ({ plugin, name, data });
  const all = turn.items.flatMap((item) => (item.kind === "row" && item.event) || []);
  return {
    status: turn.state,
    event: plain(event),
    events: all.filter(({ plugin }) => plugin === event.plugin).map(plain),
  };
}

export const isAsking = ({ approval, answer, started, finished }: Activity) =>
  !!approval && !answer && !started && !finished;

export function statusOf(activity: Activity) {
  if (isAsking(activity)) return "asking";
  return activity.finished?.result.outcome ?? (activity.started ? "running" : "waiting");
}

export function describeTool(activity: Activity, session: string, output = ""): ToolSnapshot {
  const { call, capability, finished } = activity;
  const status = statusOf(activity);
  const values = parseArguments(call.arguments);
  const texts = finished?.result.content.flatMap((part) => (part.type === "text" ? part.text : []));
  const text = texts?.join("\n") ?? null;
  return {
    id: call.id,
    session,
    name: call.name,
    capability,
    status,
    arguments: values && Object.fromEntries(values),
    output,
    result: status === "ok" ? text : null,
    error: status === "ok" ? null : text,
    truncated: !!finished?.full_length,
  };
}

/** The model's own text may be no JSON object, and is then shown as it came. */
export function parseArguments(text: string): [string, unknown][] | null {
  try {
    const value = JSON.parse(text);
    return typeof value === "object" && !Array.isArray(value) ? Object.entries(value) : null;
  } catch {
    return null;
  }
}
