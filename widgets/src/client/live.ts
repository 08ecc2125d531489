// The text of a running turn that is shown and never stored.

import { signal } from "@preact/signals";
import type { Delta, Event } from "../generated/wire";

const KEPT_OUTPUT_CHARACTERS = 20_000;

export interface LiveStep {
  text: string;
  reasoning: string;
  calls: Readonly<Record<string, { name: string; arguments: string }>>;
}

const silent: LiveStep = { text: "", reasoning: "", calls: {} };

export class LiveText {
  readonly step = signal(silent);
  /** The latest output of each running call. */
  readonly outputs = signal<ReadonlyMap<string, string>>(new Map());

  private waiting: Delta[] = [];

  /** However many deltas arrive, they are drawn once a frame. */
  append(deltas: readonly Delta[]): void {
    if (this.waiting.length === 0) requestAnimationFrame(() => this.flush());
    for (const delta of deltas) this.waiting.push(delta);
  }

  /** Drops what this committed event replaces. */
  settle({ body }: Event, isRunningTurn: boolean): void {
    this.flush();
    if (body.type === "step.completed" || body.type === "step.failed") {
      this.step.value = silent;
    } else if (body.type === "turn.started" || (body.type === "turn.ended" && isRunningTurn)) {
      this.clear();
    }
  }

  clear(): void {
    this.waiting = [];
    this.step.value = silent;
    this.outputs.value = new Map();
  }

  private flush(): void {
    for (const { kind, text, key = "", name } of this.waiting.splice(0)) {
      const step = this.step.peek();
      if (kind === "output") {
        const output = (this.outputs.peek().get(key) ?? "") + text;
        const kept = output.slice(-KEPT_OUTPUT_CHARACTERS);
        this.outputs.value = new Map(this.outputs.peek()).set(key, kept);
      } else if (kind === "call") {
        const known = step.calls[key];
        const call = {
          name: name || known?.name || "",
          arguments: (known?.arguments ?? "") + text,
        };
        this.step.value = { ...step, calls: { ...step.calls, [key]: call } };
      } else {
        this.step.value = { ...step, [kind]: step[kind] + text };
      }
    }
  }
}
