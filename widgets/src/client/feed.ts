// One session as this page knows it. A connection has one watch per session, so views share it.

import { batch, computed, signal } from "@preact/signals";
import type { Approval, Event, Session } from "../generated/wire";
import { type Connection, isError } from "./connection";
import { LiveText } from "./live";
import { foldTurn, type TurnView } from "./turn";

const PAGE_TURNS = 15;

export class Feed {
  readonly session = signal<Session | null>(null);
  readonly failure = signal<{ message: string; missing: boolean } | null>(null);
  readonly turns = signal<ReadonlyMap<string, TurnView>>(new Map());
  /** Every event after this one is loaded. */
  readonly loadedAfter = signal(0);
  readonly childApprovals = signal<readonly Approval[]>([]);
  readonly live = new LiveText();

  /** For each input that steered a turn, the turn that took it in. */
  readonly steered = computed(() => {
    const hosts = new Map<string, string>();
    for (const turn of this.turns.value.values()) {
      for (const item of turn.items) if (item.kind === "steer") hosts.set(item.turn, turn.id);
    }
    return hosts;
  });

  private readonly logs = new Map<string, Map<number, Event>>();
  private readonly asking = new Set<string>();
  private cursor: number | null = null;

  constructor(
    private readonly connection: Connection,
    readonly id: string,
    private readonly closed: AbortSignal,
  ) {
    connection.on("client.events", (p) => p.session === id && this.receive(p.events), closed);
    connection.on("client.streamed", (p) => p.session === id && this.live.append(p.deltas), closed);
    connection.on("client.session", (p) => this.notice(p.session, p.deleted), closed);
    connection.onOpen(() => this.watch(), closed);
    closed.addEventListener("abort", () => {
      // A lost connection has no watch to end.
      connection.call("sessions.unwatch", { session: id }).catch(() => {});
    });
  }

  async watch(): Promise<void> {
    const session = this.id;
    try {
      if (this.cursor === null) {
        this.cursor = await this.connection.call("sessions.page", { session, turns: PAGE_TURNS });
        this.loadedAfter.value = this.cursor;
      }
      if (this.closed.aborted) return;
      this.live.clear();
      const after = this.cursor;
      this.session.value = await this.connection.call("sessions.watch", { session, after });
      this.failure.value = null;
      await this.listChildApprovals();
    } catch (error) {
      this.fail(error);
    }
  }

  async loadEarlier(): Promise<void> {
    const before = this.loadedAfter.peek();
    const page = { session: this.id, turns: PAGE_TURNS, before };
    const after = await this.connection.deliver("sessions.page", page);
    const events = await this.read(after, before);
    batch(() => {
      this.merge(events);
      this.loadedAfter.value = after;
    });
  }

  /** Loads a turn that is older than the loaded pages, with the turns that it was joined to. */
  async loadTurn(id: string): Promise<void> {
    if (this.turns.peek().get(id)?.input) return;
    const { joined } = await this.connection.deliver("sessions.turn", { turn: id });
    this.merge(await this.read(0, Infinity, id));
    const steering = [...this.steered.peek()].filter(([, host]) => host === id);
    for (const other of [joined, ...steering.map(([input]) => input)]) {
      if (other) await this.loadTurn(other);
    }
  }

  private async read(from: number, through: number, turn?: string): Promise<Event[]> {
    const events: Event[] = [];
    for (let after = from; after < through; ) {
      const request = { session: this.id, after, turn, limit: Math.min(through - after, 1000) };
      const page = await this.connection.deliver("sessions.events", request);
      events.push(...page);
      after = page.at(-1)?.seq ?? through;
    }
    return events;
  }

  private receive(events: readonly Event[]): void {
    const fresh = events.filter(({ seq }) => this.cursor !== null && seq > this.cursor);
    batch(() => {
      for (const event of fresh) {
        // A queued turn that is cancelled ends too, and must leave the running one's text alone.
        this.live.settle(event, !!this.turns.peek().get(event.turn ?? "")?.started);
        this.cursor = event.seq;
      }
      this.merge(fresh);
    });
  }

  private merge(events: readonly Event[]): void {
    const changed = new Map<string, Map<number, Event>>();
    for (const event of events) {
      const id = event.turn ?? `#${event.seq}`;
      const log = (this.logs.get(id) ?? new Map()).set(event.seq, event);
      this.logs.set(id, log);
      changed.set(id, log);
    }
    const turns = new Map(this.turns.peek());
    for (const [id, log] of changed) {
      const ordered = [...log.values()].sort((a, b) => a.seq - b.seq);
      turns.set(id, foldTurn(id, ordered));
    }
    this.turns.value = turns;
  }

  private notice(session: Session, deleted = false): void {
    if (session.id === this.id) {
      if (deleted) this.failure.value = { message: "This session was deleted.", missing: true };
      else if (this.session.peek()) this.session.value = session;
    } else if (session.parent && (session.approvals > 0 || this.asking.has(session.id))) {
      this.listChildApprovals().catch((error) => this.fail(error));
    }
  }

  private async listChildApprovals(): Promise<void> {
    const open = await this.connection.call("approvals.list", { session: this.id });
    this.childApprovals.value = open.filter(({ session }) => session !== this.id);
    for (const { session } of open) this.asking.add(session);
  }

  private fail(error: unknown): void {
    if (isError(error, "Disconnected")) return; // The next connection watches again.
    const { message } = error as Error;
    this.failure.value = { message, missing: isError(error, "NotFound") };
  }
}

/** Whether this stands for an event that belongs to no turn. */
export const isLoose = (turn: TurnView) => turn.id.startsWith("#");

const shared = new Map<string, { feed: Feed; users: number; closer: AbortController }>();

/** The session's feed, and the function that gives it up. */
export function acquireFeed(connection: Connection, id: string): [Feed, () => void] {
  const closer = new AbortController();
  const entry = shared.get(id) ?? {
    feed: new Feed(connection, id, closer.signal),
    users: 0,
    closer,
  };
  shared.set(id, entry);
  entry.users++;
  const release = () => {
    if (--entry.users > 0) return;
    shared.delete(id);
    entry.closer.abort();
  };
  return [entry.feed, release];
}
