// What a turn looks like, derived from its events and nothing else.

import type {
  Approval,
  ApprovalAnswered,
  Event,
  Input,
  PluginEvent,
  Reply,
  StepFailed,
  ToolCall,
  ToolFinished,
  Turn,
  Undone,
  Usage,
} from "../generated/wire";

export interface Activity {
  call: ToolCall;
  capability: string;
  approval?: Approval;
  answer?: ApprovalAnswered;
  started?: boolean;
  finished?: ToolFinished;
}

export interface Step {
  kind: "step";
  seq: number;
  model: string;
  /** A request outside the conversation, such as one for a summary. */
  aside: boolean;
  reply?: Reply;
  failure?: StepFailed;
  activities: Activity[];
}

export type Item =
  | Step
  | { kind: "steer"; seq: number; turn: string }
  | {
      kind: "row";
      seq: number;
      variant: string;
      text: string;
      detail?: string;
      event?: PluginEvent;
    };

export interface TurnView {
  id: string;
  /** Its place in the transcript: where it started, or where it was accepted until then. */
  position: number;
  /** Missing for events outside any turn, and for a turn whose beginning is not loaded. */
  input?: Input;
  state: Turn["state"];
  /** It was sent to join the turn that was running. */
  steers?: boolean;
  started: boolean;
  stopping: boolean;
  items: Item[];
  undone: Undone[];
  usage: Usage;
  error?: string | null;
}

export function foldTurn(id: string, events: readonly Event[]): TurnView {
  const turn: TurnView = {
    id,
    position: events[0]?.seq ?? 0,
    state: "queued",
    started: false,
    stopping: false,
    items: [],
    undone: [],
    usage: {},
  };
  const activities = new Map<string, Activity>();
  let step: Step | undefined;

  for (const { seq, body } of events) {
    const row = (text: string, detail?: string, event?: PluginEvent) =>
      turn.items.push({ kind: "row", seq, variant: body.type, text, detail, event });
    const update = (call: string, change: Partial<Activity>) =>
      Object.assign(activities.get(call) ?? {}, change);

    switch (body.type) {
      case "input.accepted":
        turn.input = body.input;
        turn.steers = body.steer;
        break;
      case "input.steered":
        turn.items.push({ kind: "steer", seq, turn: body.joined });
        break;
      case "turn.started":
        if (turn.started) row("Resumed after a restart");
        else turn.position = seq;
        turn.started = true;
        turn.state = "running";
        break;
      case "turn.stopping":
        turn.stopping = true;
        break;
      case "turn.ended":
        turn.state = body.state;
        turn.error = body.error;
        turn.usage = body.usage ?? turn.usage;
        break;
      case "step.started":
        step = { kind: "step", seq, model: body.model, aside: !!body.aside, activities: [] };
        turn.items.push(step);
        break;
      case "step.failed":
        if (step) step.failure = body;
        break;
      case "step.completed":
        turn.usage = addUsage(turn.usage, body.reply.usage ?? {});
        if (!step) break;
        step.reply = body.reply;
        for (const call of body.reply.parts.filter((part) => part.type === "tool_call")) {
          const activity = { call, capability: body.capabilities?.[call.name] ?? "" };
          activities.set(call.id, activity);
          step.activities.push(activity);
        }
        break;
      case "approval.requested":
        update(body.approval.call, { approval: body.approval, answer: undefined });
        break;
      case "approval.answered":
        update(body.call, { answer: body });
        break;
      case "tool.started":
        update(body.call, { started: true });
        break;
      case "tool.finished":
        update(body.result.call, { finished: body });
        break;
      case "history.compacted":
        row("Earlier messages were summarised for the model", body.summary);
        break;
      case "plugin.event":
        row(body.text || `${body.plugin}: ${body.name}`, pretty(body.data), body);
        break;
      case "turn.undone":
        for (const change of body.changes) turn.undone.push(change);
        break;
      case "prefix.set":
      case "note.added":
        break; // These are for the model alone. Receipts show them.
      default:
        row((body satisfies never as { type: string }).type, pretty(body));
    }
  }
  return turn;
}

export const hasEnded = ({ state }: TurnView) => state !== "queued" && state !== "running";

function pretty(data: unknown): string | undefined {
  return data == null ? undefined : JSON.stringify(data, null, 2);
}

function addUsage(a: Usage, b: Usage): Usage {
  const sum = (key: keyof Usage) => (a[key] ?? 0) + (b[key] ?? 0);
  return {
    input_tokens: sum("input_tokens"),
    output_tokens: sum("output_tokens"),
    cache_read_tokens: sum("cache_read_tokens"),
    cost: a.cost == null && b.cost == null ? null : sum("cost"),
  };
}
