// One activation of a plugin's module. It owns all that the module adds, and takes it along.

import { signal } from "@preact/signals";
import type { UiPlugin } from "../generated/wire";

/** What can be contributed, by kind. Each module that reads a kind declares it here. */
// biome-ignore lint/suspicious/noEmptyInterface: it is filled by declaration merging.
export interface Kinds {}

export type Add = <K extends keyof Kinds>(kind: K, value: Kinds[K]) => () => void;

/** A plugin as the page runs it now. A change makes a new one. */
export interface ActivePlugin extends UiPlugin {
  added<K extends keyof Kinds>(kind: K): readonly Kinds[K][];
}

export class Generation {
  /** The host's generation that this one talks to. */
  readonly described;

  /** Resolved when it is swapped in, which a failed or rehearsed one never is. */
  readonly admission = Promise.withResolvers<void>();

  private readonly entries = signal<readonly { kind: keyof Kinds; value: unknown }[]>([]);
  private readonly closer = new AbortController();

  readonly closed = this.closer.signal;

  /** In a rehearsal, calls are never answered, and `onStall` hears of each. */
  constructor(
    described: UiPlugin,
    readonly onStall?: () => void,
  ) {
    this.described = signal(described);
  }

  readonly add: Add = (kind, value) => {
    const entry = { kind, value };
    if (!this.closed.aborted) this.entries.value = [...this.entries.peek(), entry];
    return () => {
      this.entries.value = this.entries.peek().filter((other) => other !== entry);
    };
  };

  /** Reading it subscribes to its changes. */
  get active(): ActivePlugin {
    const entries = this.entries.value;
    const added = <K extends keyof Kinds>(kind: K) =>
      entries.filter((entry) => entry.kind === kind).map(({ value }) => value as Kinds[K]);
    return { ...this.described.value, added };
  }

  close(): void {
    this.closer.abort();
    this.entries.value = [];
  }
}
