// The page's one JSON-RPC connection to the host. It opens on first use and reopens by itself.

import { signal } from "@preact/signals";
import { errorCodes, type Notifications, type Requests, type Served } from "../generated/wire";

type Method = keyof Requests;
type Params<M extends Method> = Requests[M]["params"];
type Result<M extends Method> = Requests[M]["result"];

type Handler<M extends keyof Served> = (
  params: Served[M]["params"],
  cancelled: AbortSignal,
) => Served[M]["result"] | Promise<Served[M]["result"]>;

interface Message {
  id?: number | null;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: { code: number; message: string };
}

const FIRST_DELAY_MS = 250;
const LONGEST_DELAY_MS = 4000;
// A request that is itself the reason why the socket closes must not be repeated for ever.
const DELIVERY_ATTEMPTS = 5;

export class RpcError extends Error {
  constructor(
    readonly code: number,
    message: string,
  ) {
    super(message);
  }
}

export function isError(error: unknown, name: keyof typeof errorCodes): boolean {
  return error instanceof RpcError && error.code === errorCodes[name];
}

export class Connection {
  readonly status = signal<"connecting" | "open" | "lost">("connecting");

  private socket: WebSocket | null = null;
  private delay = FIRST_DELAY_MS;
  private nextId = 1;
  private readonly asked = new Map<number, (answer: Message) => void>();
  private readonly events = new EventTarget();
  private readonly handlers = new Map<string, (params: never, stop: AbortSignal) => unknown>();
  private readonly serving = new Map<number, AbortController>();

  constructor(private readonly openSocket: () => WebSocket) {}

  /** Asks once. While the connection is lost, it fails at once. `signal` cancels the work. */
  async call<M extends Method>(
    method: M,
    params: Params<M>,
    signal?: AbortSignal,
  ): Promise<Result<M>> {
    if (this.status.peek() === "connecting") await this.opened();
    signal?.throwIfAborted();
    const answer = await new Promise<Message>((resolve) => {
      if (this.socket?.readyState !== WebSocket.OPEN) return resolve(disconnected);
      const id = this.nextId++;
      this.asked.set(id, resolve);
      this.socket.send(JSON.stringify({ jsonrpc: "2.0", id, method, params }, wellFormed));
      signal?.addEventListener("abort", () => {
        const cancel = { jsonrpc: "2.0", method: "$/cancel", params: { id } };
        if (this.asked.has(id)) this.socket?.send(JSON.stringify(cancel));
      });
    });
    if (answer.error) throw new RpcError(answer.error.code, answer.error.message);
    return answer.result as Result<M>;
  }

  /** Asks again after a reconnection, so it is only for requests that are safe to repeat. */
  async deliver<M extends Method>(method: M, params: Params<M>): Promise<Result<M>> {
    for (let attempt = 1; ; attempt++) {
      await this.opened();
      try {
        return await this.call(method, params);
      } catch (error) {
        if (!isError(error, "Disconnected") || attempt === DELIVERY_ATTEMPTS) throw error;
      }
    }
  }

  on<N extends keyof Notifications>(
    name: N,
    listener: (params: Notifications[N]) => void,
    signal: AbortSignal,
  ): void {
    const hear = (event: Event) => listener((event as CustomEvent).detail);
    this.events.addEventListener(name, hear, { signal });
  }

  /** Answers the host's requests. What `handler` throws goes to the host as a tool's error. */
  serve<M extends keyof Served>(method: M, handler: Handler<M>): void {
    this.handlers.set(method, handler);
  }

  /** Calls `listener` now if the connection is open, and each time that it opens. */
  onOpen(listener: () => void, signal: AbortSignal): void {
    this.events.addEventListener("open", listener, { signal });
    if (this.status.peek() === "open") listener();
    else if (!this.socket) this.connect();
  }

  private async opened(): Promise<void> {
    if (!this.socket) this.connect();
    if (this.socket?.readyState === WebSocket.OPEN) return;
    await new Promise((resolve) => this.events.addEventListener("open", resolve, { once: true }));
  }

  private connect(): void {
    this.socket = this.openSocket();
    this.socket.onmessage = ({ data }) => this.receive(JSON.parse(data));
    this.socket.onopen = () => {
      this.delay = FIRST_DELAY_MS;
      this.status.value = "open";
      // If this fails, so does every other request, and those show the reason.
      this.call("sessions.watch_all", {}).catch(() => {});
      this.events.dispatchEvent(new Event("open"));
    };
    this.socket.onclose = () => {
      this.status.value = "lost";
      for (const resolve of this.asked.values()) resolve(disconnected);
      this.asked.clear();
      for (const request of this.serving.values()) request.abort();
      this.serving.clear();
      setTimeout(() => this.connect(), this.delay);
      this.delay = Math.min(this.delay * 2, LONGEST_DELAY_MS);
    };
  }

  private receive(message: Message): void {
    if (message.method === "$/cancel") {
      this.serving.get((message.params as { id: number }).id)?.abort();
    } else if (message.method && message.id != null) {
      this.answer(message.id, message.method, message.params);
    } else if (message.method) {
      this.events.dispatchEvent(new CustomEvent(message.method, { detail: message.params }));
    } else if (message.id != null) {
      this.asked.get(message.id)?.(message);
      this.asked.delete(message.id);
    }
  }

  private async answer(id: number, method: string, params: unknown): Promise<void> {
    const request = new AbortController();
    this.serving.set(id, request);
    const answer: Message = { id };
    try {
      const handler = this.handlers.get(method);
      if (!handler) throw new Error(`This page has no method ${method}. Reload it.`);
      answer.result = await handler(params as never, request.signal);
    } catch (error) {
      answer.error = { code: errorCodes.ToolError, message: (error as Error).message };
    }
    // After a reconnection, the same id stands for another request.
    if (this.serving.get(id) !== request) return;
    this.serving.delete(id);
    this.socket?.send(JSON.stringify({ jsonrpc: "2.0", ...answer }, wellFormed));
  }
}

const disconnected: Message = {
  error: {
    code: errorCodes.Disconnected,
    message: "The server cannot be reached. Try again when the connection is back.",
  },
};

/** Half of a surrogate pair would make the whole message unreadable, and so unanswerable. */
export function wellFormed(_key: string, value: unknown): unknown {
  return typeof value === "string" ? value.toWellFormed() : value;
}
