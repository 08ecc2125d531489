// What a person has written, from the first key until the host has it for good.

import { signal } from "@preact/signals";
import type { Connection } from "../client/connection";
import type { CreateSession, Send } from "../generated/wire";
import { type Item, isSame, read } from "./items";

export interface Draft {
  text: string;
  items: readonly Item[];
  /** The turn whose message is being edited, and the draft that made way for it. */
  editing?: { turn: string; before: Draft };
}

export interface Message extends Draft, Pick<Send, "if_running" | "binding"> {
  /** What goes along without being part of the draft. */
  selected?: readonly Item[];
}

export const EMPTY: Draft = { text: "", items: [] };

export class Outbox {
  /** By session. The key of a session that is yet to be made is "". */
  readonly drafts = signal<Readonly<Record<string, Draft>>>({});
  readonly sending = signal<readonly Message[]>([]);
  readonly error = signal<string | null>(null);
  /** What the last command had to say. */
  readonly reply = signal("");

  private last: Promise<unknown> = Promise.resolve();
  private creating: Promise<string> | null = null;

  constructor(private readonly connection: Connection) {}

  draft(session: string): Draft {
    return this.drafts.value[session] ?? EMPTY;
  }

  write(session: string, change: Partial<Draft>): void {
    this.replace(session, { ...this.draft(session), ...change });
  }

  replace(session: string, draft: Draft): void {
    this.drafts.value = { ...this.drafts.peek(), [session]: draft };
  }

  add(session: string, ...items: Item[]): void {
    this.write(session, { items: distinct([...this.draft(session).items, ...items]) });
  }

  /** From every draft, because a draft moves when its session is made. */
  remove(item: Item): void {
    for (const [session, { items }] of Object.entries(this.drafts.peek())) {
      this.write(session, { items: items.filter((other) => other !== item) });
    }
  }

  /** Puts back what could not be sent, before anything that was written since. */
  restore(session: string, { text, items }: Draft): void {
    const since = this.draft(session);
    this.write(session, {
      text: [text, since.text].filter(Boolean).join("\n"),
      items: distinct([...items, ...since.items]),
    });
  }

  /** Messages that are sent before the session exists all get the same one. */
  create(request: CreateSession, created: (session: string) => void): Promise<string> {
    this.creating ??= this.connection
      .deliver("sessions.create", { ...request, request_id: requestId() })
      .then(({ id }) => {
        this.replace(id, this.draft(""));
        this.replace("", EMPTY);
        created(id);
        return id;
      })
      .finally(() => {
        this.creating = null;
      });
    return this.creating;
  }

  /** A new session with all that came before this turn. */
  async forkBefore(session: string, turn: string, created: (session: string) => void) {
    const { id } = await this.connection.call("sessions.fork", { session, turn, before: true });
    created(id);
    return id;
  }

  /**
   * Sends in order, to `target` or else to the session `from`. The request id makes it safe to
   * repeat, and a message that is refused returns to the draft.
   */
  send(from: string, message: Message, target?: Promise<string>): void {
    const { text, items, selected = [], if_running, binding } = message;
    const request = { text, if_running, binding, request_id: requestId() };
    this.hush();
    this.sending.value = [...this.sending.peek(), message];
    this.last = Promise.allSettled([this.last, target]).then(async () => {
      let session = from;
      try {
        session = (await target) ?? from;
        const attachments = await Promise.all(
          distinct([...selected, ...items]).map((item) => read(item, this.connection, session)),
        );
        await this.connection.deliver("sessions.send", { ...request, attachments, session });
      } catch (error) {
        this.error.value = (error as Error).message;
        this.restore(session, message);
      }
      this.sending.value = this.sending.peek().filter((other) => other !== message);
    });
  }

  hush(): void {
    this.error.value = null;
    this.reply.value = "";
  }
}

function distinct(items: Item[]): Item[] {
  return items.filter((item, at) => items.findIndex((other) => isSame(item, other)) === at);
}

/** `crypto.randomUUID` is missing on pages served over plain HTTP. */
function requestId(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}
