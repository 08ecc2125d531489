// What a contribution to each target is told, and what it may do.

import type { NativeTarget, SlotTarget } from "../generated/contract";

/** It rises when a snapshot loses a field or changes its meaning, and not when it gains one. */
export const SNAPSHOT_VERSION = 1;

export type TargetName = SlotTarget | NativeTarget;

export interface SessionFacts {
  /** Null until the first message has made the session. */
  session: string | null;
  title: string;
  busy: boolean;
}

export interface ItemSnapshot {
  id: string;
  session: string;
  kind: "user" | "agent" | "reasoning" | "event";
  /** `streaming` or `complete`. For an event, the state of its turn. */
  status: string;
  text: string;
  attachments: readonly { label: string }[];
  /** A plugin's event, and all of that plugin's events in the turn so far. */
  event?: EventSnapshot;
  events?: readonly EventSnapshot[];
}

export interface EventSnapshot {
  plugin: string;
  name: string;
  data: unknown;
}

export interface ToolSnapshot {
  id: string;
  session: string;
  name: string;
  capability: string;
  status: string;
  /** Null if the model wrote no JSON object. */
  arguments: Readonly<Record<string, unknown>> | null;
  /** What it has printed while it runs. */
  output: string;
  result: string | null;
  error: string | null;
  /** The result is only the part that the model saw. */
  truncated: boolean;
}

interface Header {
  title: string;
  tabs: readonly { id: string; title: string; active: boolean }[];
  busy: boolean;
}

type ById = (id: string) => unknown;
type Nothing = Record<never, never>;
type ItemActions = Record<"copy" | "edit" | "retry", () => unknown>;
type TabActions = Record<"select-tab" | "close-tab", ById>;
type SetDraft = Record<"set-draft", (text: string) => unknown>;
type Plugins = readonly { id: string; name: string; version: string; state: string }[];

/** Each target's snapshot and actions. */
interface Contracts {
  "sidebar.primary": [{ session: string | null }, Nothing];
  "sidebar.footer": [{ session: string | null }, Nothing];
  "workspace.header": [Nothing, Nothing];
  "conversation.header": [SessionFacts, Nothing];
  "conversation.message.before": [ItemSnapshot, ItemActions];
  "conversation.message.after": [ItemSnapshot, ItemActions];
  "composer.above": [SessionFacts, SetDraft];
  "composer.toolbar": [SessionFacts, SetDraft];

  sidebar: [
    { session: string | null; sessions: readonly (SessionFacts & { session: string })[] },
    { activate: ById },
  ];
  catalog: [{ plugins: Plugins }, Nothing];
  "conversation.timeline": [
    SessionFacts & {
      turns: readonly { id: string; status: string; input: string; answer: string }[];
    },
    Nothing,
  ];
  "conversation.message": [ItemSnapshot, ItemActions];

  "conversation.item": [ItemSnapshot, ItemActions];
  "conversation.process": [
    { id: string; session: string; status: string; reasoning: string; tools: ToolSnapshot[] },
    Nothing,
  ];
  "conversation.tool-activity": [ToolSnapshot, Nothing];
  "conversation.composer": [
    SessionFacts & {
      draft: string;
      attachments: readonly { label: string }[];
      queue: readonly { id: string; text: string }[];
      mode: string;
      model: string | null;
      /** The tokens of the latest request, or null before the first. */
      context: number | null;
    },
    SetDraft & {
      "add-attachment": (label: string, text: string) => unknown;
      submit: () => unknown;
      stop: () => unknown;
    },
  ];
  "header.conversation": [Header & SessionFacts, TabActions];
  "header.workspace": [Header, TabActions];
  "navigation.primary": [
    { nodes: readonly { id: string; title: string; pinned: boolean }[]; active: string | null },
    Record<"activate" | "pin" | "unpin", ById>,
  ];
  "app.status": [
    { items: readonly { id: string; title: string; kind: string; progress: number | null }[] },
    { "activate-item": ById },
  ];
  "content.preview": [
    { path: string | null; title: string; content_type: string; text: string },
    Record<"open" | "reveal", () => unknown>,
  ];
  settings: [
    {
      pages: readonly { id: string; title: string }[];
      active: string;
      plugins: Plugins;
      providers: readonly { name: string; ready: boolean }[];
    },
    {
      "open-page": ById;
      "update-value": (plugin: string, name: string, value: unknown) => unknown;
    },
  ];
}

export type Snapshot<T extends TargetName> = Contracts[T][0];
/** An action that makes no sense at the moment, such as `stop` while nothing runs, is left out. */
export type Actions<T extends TargetName> = Partial<Contracts[T][1]>;
