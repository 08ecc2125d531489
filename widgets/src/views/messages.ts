// What a View in a plugin's runtime and its mount in the browser say to each other.

/** A drawing: text, a list, or a component of the kit. Props may hold these too, and callbacks. */
export type Tree = null | string | Tree[] | Component;

export interface Component {
  $: string;
  props: Record<string, unknown>;
  children: Tree[];
}

/** A Jupyter comm message. Its buffers are in base64. */
export interface CommMessage {
  type: "comm_open" | "comm_msg" | "comm_close";
  comm: string;
  parent: string | null;
  data: Record<string, unknown> | null;
  buffers: string[];
}

export type Request =
  | { type: "open_session"; session: string }
  | { type: "open_view"; view: string; context: unknown }
  | { type: "invoke"; action: string; arguments: unknown[] };

export type FromView =
  | { type: "mounted"; follow_sessions: boolean }
  | { type: "drawing"; number: number; tree: Tree }
  | { type: "failed"; error: string }
  | { type: "answer"; id: number; error: string | null }
  | Request
  | CommMessage;

export type ToView =
  | { type: "refresh" }
  | { type: "context"; context: unknown }
  | { type: "call"; id: number; drawing: number; index: number; arguments: unknown[] }
  | { type: "comm_msg"; comm: string; id: string; data: unknown; buffers: string[] };
