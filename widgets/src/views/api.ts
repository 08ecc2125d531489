// The part of a plugin's `api` that adds Views, commands and status items.

import { type ReadonlySignal, signal } from "@preact/signals";
import type { ComponentChildren, ComponentType } from "preact";
import type { ViewSpec } from "../generated/wire";
import type { Add } from "../plugins/generation";
import type { Workbench } from "../plugins/workbench";

export type Area = NonNullable<ViewSpec["area"]>;

export interface ViewProps {
  /** The id of the session that the View is shown beside. */
  session?: string | null;
  /** What its place gives it, such as a Presenter's snapshot. */
  context?: unknown;
  actions?: Readonly<Record<string, ((...values: never[]) => unknown) | undefined>>;
  fallback?: ComponentChildren;
}

export interface ViewType extends Omit<ViewSpec, "target" | "mode" | "key"> {
  render: ComponentType<ViewProps>;
}

export interface Command {
  id: string;
  title: string;
  description?: string;
  /** `text` is what followed the command in the composer. */
  run(invocation: { text: string; session: string | null }): unknown;
}

export interface StatusItem {
  id: string;
  title: string;
  icon?: string;
  kind?: "info" | "busy" | "warning" | "error";
  /** From 0 to 1. */
  progress?: number | null;
  run?(): unknown;
}

declare module "../plugins/generation" {
  interface Kinds {
    view: ViewType;
    command: Command;
    status: ReadonlySignal<StatusItem>;
  }
}

const AREAS: Record<Area, true> = {
  navigation: true,
  tool: true,
  page: true,
  bottom: true,
  overlay: true,
  inspector: true,
  settings: true,
  status: true,
};

/** An async component would draw nothing, and fail outside of any error boundary. */
export function refuseAsync(id: string, render: unknown): void {
  if (typeof render === "function" && render.constructor.name === "AsyncFunction") {
    throw new Error(`The render function of "${id}" cannot be async. Load data in useEffect.`);
  }
}

export function viewsApi(plugin: string, add: Add, { platform, root }: Workbench) {
  const taken = new Set<string>();

  /** Plugins are plain JavaScript, so this is where their values are checked. */
  function claim(
    kind: string,
    value: object,
    types: Record<string, string>,
    put: () => () => void,
  ) {
    const given = (value ?? {}) as Record<string, unknown>;
    for (const [name, type] of Object.entries({ id: "string", ...types })) {
      if (typeof given[name] !== type) throw new Error(`A ${kind} needs "${name}", a ${type}.`);
    }
    const name = `${kind} "${given.id}"`;
    if (taken.has(name)) throw new Error(`The ${name} is registered twice.`);
    const remove = put();
    taken.add(name);
    return () => {
      taken.delete(name);
      remove();
    };
  }

  return {
    registerViewType(view: ViewType) {
      if (view?.area && !Object.hasOwn(AREAS, view.area)) {
        const known = Object.keys(AREAS).join(", ");
        throw new Error(`There is no area "${view.area}". There are: ${known}.`);
      }
      refuseAsync(view?.id, view?.render);
      return claim("View", view, { render: "function" }, () => add("view", view));
    },

    registerCommand: (command: Command) =>
      claim("command", command, { title: "string", run: "function" }, () =>
        add("command", command),
      ),

    registerStatusItem(item: StatusItem) {
      const current = signal(item);
      return {
        remove: claim("status item", item, { title: "string" }, () => add("status", current)),
        update(changes: Partial<StatusItem>) {
          current.value = { ...current.peek(), ...changes, id: item.id };
        },
      };
    },

    openView: (view: string, context?: unknown) =>
      platform.openView?.({ root, plugin, view, context }),
    openSession: (session: string) => platform.showSession?.(session),
  };
}
