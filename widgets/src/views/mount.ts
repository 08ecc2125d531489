// The browser's end of one instance of a View that runs in a plugin's runtime.

import { wellFormed } from "../client/connection";
import type { MountView } from "../generated/wire";
import { uniqueId } from "../kit/layout";
import { importModule } from "../page/static";
import type { Platform } from "../platform";
import type { CommMessage, FromView, Request, ToView, Tree } from "./messages";
import type { WidgetManager } from "./widgets";

// JSON may spend six bytes on a character, and a frame must fit the 4 MiB line of a process.
const FRAME = /[\s\S]{1,500000}/gu;

export interface Drawing {
  mount: Mount;
  number: number;
  tree: Tree;
}

interface Listener {
  draw(drawing: Drawing): void;
  fail(error: Error): void;
  request(request: Request): void;
}

let widgets: Promise<typeof import("./widgets")> | undefined;

function loadWidgets() {
  widgets ??= importModule("wuu/static/widgets.js");
  widgets.catch(() => {
    widgets = undefined;
  });
  return widgets;
}

export class Mount {
  /** Rejects with the reason why the instance has ended. */
  readonly ended: Promise<unknown>;
  followsSessions = false;

  private readonly id = uniqueId();
  private readonly life = new AbortController();
  private readonly mounted = Promise.withResolvers<void>();
  private readonly calls = new Map<number, (error: string | null) => void>();
  private readonly untold = new Map<ToView["type"], ToView>();
  private nextCall = 1;
  private received = "";
  private manager?: Promise<WidgetManager>;

  constructor(
    private readonly platform: Platform,
    request: Omit<MountView, "mount">,
    private readonly listener: Listener,
  ) {
    const { signal } = this.life;
    const { connection } = platform;
    connection.on("client.view", (frame) => frame.mount === this.id && this.take(frame), signal);
    this.ended = connection
      .call("views.mount", { ...request, mount: this.id }, signal)
      .finally(() => this.release());
  }

  release(): void {
    if (this.life.signal.aborted) return;
    this.life.abort();
    this.mounted.resolve();
    for (const settle of this.calls.values()) settle("The View was closed before it answered.");
    this.widgets((manager) => manager.dispose());
  }

  /** Resolves when the View has taken the message in. */
  async send(message: ToView): Promise<void> {
    await this.mounted.promise;
    const frames = JSON.stringify(message, wellFormed).match(FRAME) ?? [];
    await Promise.all(
      frames.map((text, i) =>
        this.platform.connection.call("views.send", {
          mount: this.id,
          text,
          more: i < frames.length - 1,
        }),
      ),
    );
  }

  /** For news that the next of its type makes needless. A burst sends its first and its last. */
  async tell(message: ToView): Promise<void> {
    const underWay = this.untold.has(message.type);
    this.untold.set(message.type, message);
    if (underWay) return;
    for (let told: ToView | undefined; told !== this.untold.get(message.type); ) {
      told = this.untold.get(message.type) as ToView;
      await this.send(told).catch(() => {}); // `ended` reports it.
    }
    this.untold.delete(message.type);
  }

  /** Runs a callback of a drawing, and resolves after the drawing that follows it. */
  async call(drawing: number, index: number, args: unknown[]): Promise<void> {
    const id = this.nextCall++;
    const answer = new Promise<string | null>((resolve) => this.calls.set(id, resolve));
    try {
      await this.send({ type: "call", id, drawing, index, arguments: args });
      const error = await answer;
      if (error !== null) throw new Error(error);
    } finally {
      this.calls.delete(id);
    }
  }

  /** Uses the widget manager, in the order of asking, if the View has made any widget. */
  widgets(use: (manager: WidgetManager) => unknown): void {
    this.manager?.then(use).catch((error) => this.life.signal.aborted || this.listener.fail(error));
  }

  private take({ text, more }: { text: string; more?: boolean }): void {
    this.received += text;
    if (more) return;
    const message: FromView = JSON.parse(this.received);
    this.received = "";
    switch (message.type) {
      case "mounted":
        this.followsSessions = message.follow_sessions;
        this.mounted.resolve();
        break;
      case "drawing":
        this.listener.draw({ mount: this, number: message.number, tree: message.tree });
        break;
      case "failed":
        this.listener.fail(new Error(message.error));
        break;
      case "answer":
        this.calls.get(message.id)?.(message.error);
        break;
      case "comm_open":
      case "comm_msg":
      case "comm_close":
        this.relay(message);
        break;
      default:
        this.listener.request(message);
    }
  }

  private relay(message: CommMessage): void {
    this.manager ??= loadWidgets().then(
      ({ WidgetManager }) =>
        new WidgetManager(this.id, (sent) => this.send(sent), this.platform.typeset),
    );
    this.widgets((manager) => manager.receive(message));
  }
}
