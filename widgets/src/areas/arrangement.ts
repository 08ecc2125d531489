// Which entries the user has pinned, and in what order. It is saved like JupyterLab's layout.

import type { IStateDB } from "@jupyterlab/statedb";
import { signal } from "@preact/signals";
import type { Entry } from "../views/entries";

// A tracker of tabs clears the keys in its namespace that it does not know, so this has its own.
const KEY = "wuu-arrangement:entries";

/** So many are pinned until the user says otherwise, and the rest overflow. */
const PINNED_AT_FIRST = { navigation: 6, tool: 3 };

export type Group = keyof typeof PINNED_AT_FIRST;

export interface Arranged extends Entry {
  pinned: boolean;
}

type Choices = { order: string[]; pinned: Record<string, boolean> };

export class Arrangement {
  private readonly choices = signal<Choices>({ order: [], pinned: {} });

  constructor(private readonly state: IStateDB | null) {}

  async restore(): Promise<void> {
    const saved = (await this.state?.fetch(KEY)) as Choices | undefined;
    if (saved) this.choices.value = saved;
  }

  arrange(entries: readonly Entry[], group: Group): Arranged[] {
    const { order, pinned } = this.choices.value;
    const position = (entry: Entry) => order.indexOf(keyOf(entry)) + 1 || order.length + 1;
    return entries
      .filter(({ area }) => area === group)
      .map((entry, i) => ({ ...entry, pinned: pinned[keyOf(entry)] ?? i < PINNED_AT_FIRST[group] }))
      .sort((a, b) => position(a) - position(b));
  }

  pin(entry: Entry, pinned: boolean): void {
    this.save({ pinned: { ...this.choices.peek().pinned, [keyOf(entry)]: pinned } });
  }

  /** Entries that are absent for now, as of a disabled plugin, keep their positions. */
  swap(group: readonly Entry[], one: Entry, other: Entry): void {
    const [a, b] = [keyOf(one), keyOf(other)];
    const order = [...new Set([...this.choices.peek().order, ...group.map(keyOf)])];
    this.save({ order: order.map((key) => (key === a ? b : key === b ? a : key)) });
  }

  private save(change: Partial<Choices>): void {
    this.choices.value = { ...this.choices.peek(), ...change };
    this.state?.save(KEY, this.choices.peek());
  }
}

const keyOf = ({ area, name }: Entry) => `${area} ${name}`;
