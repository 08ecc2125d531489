// Checks what a module registers at a target, and completes it from the manifest.

import { untracked } from "@preact/signals";
import { refuseAsync } from "../views/api";
import type { Generation } from "./generation";
import { type Contribution, type Mode, misfit } from "./placements";
import type { TargetName } from "./targets";

export interface Registration {
  id: string;
  title?: string;
  target?: string;
  mode?: Mode;
  key?: string;
  /** Two names for one thing. */
  order?: number;
  priority?: number;
  render?: Exclude<Contribution["draw"], string>;
  view?: string;
}

type List = "slots" | "presenters" | "surfaces";

/** Returns the function that withdraws it. */
export function place(generation: Generation, list: List, given: Registration): () => void {
  const usual = list === "slots" ? "append" : "replace";
  const { id, render, view } = given ?? {};
  if (typeof id !== "string" || !id) throw new Error(`Each of the ${list} needs an id.`);
  const refuse = (why: string) => new Error(`"${id}" cannot be registered. ${why}`);
  const earlier = untracked(() => generation.active.added("placement"));
  if (earlier.some((each) => each.id === id)) throw refuse("That id is in use.");

  const { contributes } = generation.described.peek().manifest;
  const declared = contributes?.[list]?.find((each) => each.id === id);
  for (const field of ["target", "mode", "key"] as const) {
    const promised = declared?.[field];
    if (promised && promised !== (given[field] ?? promised)) {
      throw refuse(`plugin.json gives it the ${field} ${promised}.`);
    }
  }
  const { title, target, mode, key, order, priority } = { ...declared, ...given };
  const problem = misfit(target ?? "", mode ?? usual);
  if (problem) throw refuse(problem);
  const rank = order ?? priority ?? 0;
  if (!Number.isFinite(rank)) throw refuse("Its order must be a number.");
  refuseAsync(id, render);
  const draw = typeof render === "function" ? render : typeof view === "string" && view;
  if (!draw) throw refuse("It needs a render function, or the id of a view.");

  return generation.add("placement", {
    id,
    title: title || id,
    target: target as TargetName,
    mode: mode ?? usual,
    key: key ?? null,
    order: rank,
    draw,
  });
}
