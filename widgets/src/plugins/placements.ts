// The one UI primitive: a contribution has a target and a mode. This decides who draws where.

import type { ComponentChildren, ComponentType } from "preact";
import { nativeTargets, slotTargets } from "../generated/contract";
import type { ActivePlugin } from "./generation";
import type { TargetName } from "./targets";

export type Mode = "append" | "wrap" | "replace";

export interface ContributionProps {
  snapshot: object;
  actions: Readonly<Record<string, (...values: never[]) => unknown>>;
  /** The native UI, inside whatever else has wrapped it. */
  fallback: ComponentChildren;
}

export interface Contribution {
  id: string;
  title: string;
  target: TargetName;
  mode: Mode;
  order: number;
  /** Narrows it to the tools of one capability, or the items of one kind. */
  key: string | null;
  /** A component, or the id of one of the plugin's Views. */
  draw: ComponentType<ContributionProps> | string;
}

declare module "./generation" {
  interface Kinds {
    placement: Contribution;
  }
}

export interface Placed extends Contribution {
  plugin: string;
  /** `plugin/id`. */
  name: string;
  /** Differs for each generation, so that a new one starts afresh. */
  identity: string;
}

/** Replacements that compete. To settle it, choose `{ picks: { [place]: name or NATIVE } }`. */
export interface Contest {
  place: string;
  target: TargetName;
  key: string | null;
  /** The one that wins by default is first. */
  candidates: readonly Placed[];
  winner: Placed | null;
}

export const NATIVE = "native";

const NOBODY: readonly Placed[] = [];

export const isSlot = (target: string) => slotTargets.some((slot) => slot === target);

/** What is wrong with a target and a mode, if anything. */
export function misfit(target: string, mode: string): string | null {
  const targets: readonly string[] = [...slotTargets, ...nativeTargets];
  const modes = isSlot(target) ? ["append"] : ["append", "wrap", "replace"];
  if (!targets.includes(target)) {
    return `There is no target "${target}". There are: ${targets.join(", ")}.`;
  }
  return modes.includes(mode) ? null : `The mode of ${target} must be ${modes.join(" or ")}.`;
}

export class Placements {
  /** Views that ask for a place that does not exist, as [plugin, why]. */
  readonly misplaced: [string, string][] = [];

  private readonly byTarget: Map<TargetName, Placed[]>;
  private readonly settled = new Map<string, readonly Placed[]>();

  constructor(
    plugins: readonly ActivePlugin[],
    private readonly picks: Readonly<Record<string, string>>,
  ) {
    const placed = plugins.flatMap((plugin) =>
      [...plugin.added("placement"), ...this.viewsOf(plugin)].map((each) => {
        const name = `${plugin.id}/${each.id}`;
        return { ...each, plugin: plugin.id, name, identity: `${name} ${plugin.generation}` };
      }),
    );
    placed.sort((a, b) => a.order - b.order || compare(a.plugin, b.plugin) || compare(a.id, b.id));
    this.byTarget = Map.groupBy(placed, ({ target }) => target);
  }

  /** Those that draw at a target, in order. Of the replacements, only the winner is among them. */
  at(target: TargetName, key: string | null = null): readonly Placed[] {
    const all = this.byTarget.get(target);
    if (!all) return NOBODY;
    const place = `${target}:${key}`;
    let drawn = this.settled.get(place);
    if (!drawn) {
      const { winner } = this.contest(target, key);
      drawn = all.filter((each) => (each.mode === "replace" ? each === winner : fits(each, key)));
      this.settled.set(place, drawn);
    }
    return drawn;
  }

  /** Every place that a plugin asks to replace, whether or not another does too. */
  get contests(): Contest[] {
    return [...this.byTarget].flatMap(([target, all]) => {
      const keys = new Set(all.filter(({ mode }) => mode === "replace").map(({ key }) => key));
      return [...keys].map((key) => this.contest(target, key));
    });
  }

  private contest(target: TargetName, key: string | null): Contest {
    const candidates = (this.byTarget.get(target) ?? [])
      .filter((each) => each.mode === "replace" && fits(each, key))
      .reverse();
    const place = candidates.some((each) => each.key !== null) ? `${target}:${key}` : target;
    const pick = this.picks[place];
    const winner = candidates.find(({ name }) => name === pick) ?? candidates[0] ?? null;
    return { place, target, key, candidates, winner: pick === NATIVE ? null : winner };
  }

  private viewsOf(plugin: ActivePlugin): Contribution[] {
    return (plugin.declaration.views ?? []).flatMap((view) => {
      const { id, title, target, order = 0, key = null } = view;
      if (!target) return [];
      const mode = view.mode ?? (isSlot(target) ? "append" : "replace");
      const problem = misfit(target, mode);
      if (problem) this.misplaced.push([plugin.id, `The View "${id}" is left out. ${problem}`]);
      const placed = { id, title: title || id, target: target as TargetName, mode, order, key };
      return problem ? [] : { ...placed, draw: id };
    });
  }
}

const fits = (each: Placed, key: string | null) => each.key === null || each.key === key;

/** By code point, so that the order is the same in every language. */
const compare = (a: string, b: string) => Number(a > b) - Number(a < b);
