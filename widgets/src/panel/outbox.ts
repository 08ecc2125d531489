// What a person has typed, from the first key until the host has it for good.

import { signal } from "@preact/signals";
import type { Connection } from "../client/connection";
import type { CreateSession, Send } from "../generated/wire";

type Message = Pick<Send, "text" | "if_running" | "binding">;

export class Outbox {
  /** Unsent text by session. The key of a session that is yet to be made is "". */
  readonly drafts = signal<Readonly<Record<string, string>>>({});
  readonly sending = signal<readonly Message[]>([]);
  readonly error = signal<string | null>(null);

  private last: Promise<unknown> = Promise.resolve();
  private creating: Promise<string> | null = null;

  constructor(private readonly connection: Connection) {}

  write(session: string, text: string): void {
    this.drafts.value = { ...this.drafts.peek(), [session]: text };
  }

  /** Messages that are sent before the session exists all get the same one. */
  create(request: CreateSession, created: (session: string) => void): Promise<string> {
    this.creating ??= this.connection
      .deliver("sessions.create", { ...request, request_id: requestId() })
      .then(({ id }) => {
        this.write(id, this.drafts.peek()[""] ?? "");
        this.write("", "");
        created(id);
        return id;
      })
      .finally(() => {
        this.creating = null;
      });
    return this.creating;
  }

  /** Sends in order. The request id makes it safe to repeat; a refused text returns to the draft. */
  send(target: string | Promise<string>, message: Message): void {
    const request = { ...message, request_id: requestId() };
    this.error.value = null;
    this.sending.value = [...this.sending.peek(), message];
    this.last = this.last.then(async () => {
      let session = "";
      try {
        session = await target;
        await this.connection.deliver("sessions.send", { ...request, session });
      } catch (error) {
        this.error.value = (error as Error).message;
        this.write(session, [message.text, this.drafts.peek()[session]].filter(Boolean).join("\n"));
      }
      this.sending.value = this.sending.peek().filter((other) => other !== message);
    });
  }
}

/** `crypto.randomUUID` is missing on pages served over plain HTTP. */
function requestId(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}
