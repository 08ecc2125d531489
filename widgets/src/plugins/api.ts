// The `api` that a plugin's `activate` receives. All that it registers goes with its generation.

import { computed, signal } from "@preact/signals";
import htm from "htm";
import { Fragment, h } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { RpcError } from "../client/connection";
import { errorCodes } from "../generated/wire";
import * as ui from "../kit";
import { viewsApi } from "../views/api";
import { type Listener, listen } from "./events";
import { frozen } from "./frozen";
import type { Generation } from "./generation";
import { fill, type Locale, pageLocale, translate } from "./locales";
import { place, type Registration } from "./registering";
import type { Workbench } from "./workbench";

type Params = Record<string, unknown>;

const drawing = { ui, h, html: htm.bind(h), Fragment, signal, computed };
const hooks = { useEffect, useMemo, useRef, useState };

export function pluginApi(workbench: Workbench, generation: Generation) {
  const { add, closed, described } = generation;
  const { id } = described.peek();
  const { connection } = workbench.platform;
  const views = viewsApi(id, add, workbench);
  const settings = computed(() => frozen(described.value.settings));

  async function address() {
    if (generation.onStall) await new Promise(generation.onStall);
    if (closed.aborted) {
      throw new RpcError(errorCodes.StaleGeneration, `Plugin "${id}" was replaced or disabled.`);
    }
    return { plugin: id, generation: described.peek().generation, path: workbench.root };
  }

  /** What a plugin's callback throws is its own diagnostic, and stops nobody else. */
  const guarded =
    <A extends unknown[]>(what: string, callback: (...values: A) => unknown) =>
    async (...values: A) => {
      try {
        await callback(...values);
      } catch (error) {
        workbench.report(id, `${what} failed. ${error}`);
      }
    };

  return Object.freeze({
    id,
    workspace: workbench.root,
    /** Aborted when the generation ends. Give it to `addEventListener` and `fetch`. */
    closed,
    ...drawing,
    ...hooks,
    ...views,

    /** During `activate`, the View is not there yet. */
    openView(view: string, context?: unknown) {
      const open = guarded(`Opening "${view}"`, () => views.openView(view, context));
      generation.admission.promise.then(open);
    },

    registerSlot: (given: Registration) => place(generation, "slots", given),
    registerPresenter: (given: Registration) => place(generation, "presenters", given),
    registerSurface: (given: Registration) => place(generation, "surfaces", given),

    registerStyle(css: string) {
      if (typeof css !== "string") throw new Error("registerStyle takes CSS as a string.");
      return add("style", css);
    },

    registerLocale({ locale, messages, plugin = id }: Locale) {
      const texts = Object.values(messages ?? [null]);
      if (typeof locale !== "string" || texts.some((text) => typeof text !== "string")) {
        throw new Error('registerLocale takes { locale: "de", messages: { text: translation } }.');
      }
      return add("locale", { locale, messages: frozen(messages), plugin });
    },

    /** The text in the page's language, with each `{name}` filled in. */
    t(text: string, values: Params = {}) {
      const others = workbench.plugins.value.filter((plugin) => plugin.id !== id);
      return fill(translate([generation.active, ...others], id, text), values);
    },

    get locale() {
      return pageLocale();
    },

    /** A component that reads these is drawn again when they change. */
    get settings() {
      return settings.value;
    },

    on(event: string, listener: Listener) {
      const ended = new AbortController();
      const until = AbortSignal.any([closed, ended.signal]);
      listen(workbench, id, event, guarded(`A listener for ${event}`, listener), until);
      return () => ended.abort();
    },

    onClose(cleanUp: () => unknown) {
      const run = guarded("A clean-up", cleanUp);
      if (closed.aborted) run();
      else closed.addEventListener("abort", () => run());
    },

    request: async (name: string, params: Params = {}) =>
      connection.call("ui.request", { ...(await address()), name, params }),

    call: async (service: string, name: string, params: Params = {}) =>
      connection.call("ui.call", { ...(await address()), service, name, params }),
  });
}
