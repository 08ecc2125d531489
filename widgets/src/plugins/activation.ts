// Runs a plugin's module, which is one ES module that exports `activate(api)`.

import type { RehearseUi } from "../generated/wire";
import { pluginApi } from "./api";
import { Generation } from "./generation";
import type { Workbench } from "./workbench";

const ACTIVATION_SECONDS = 10;
const STALLED_MS = 100;

export async function activate(workbench: Workbench, generation: Generation, source: string) {
  const { id, manifest } = generation.described.peek();
  const name = `${id}/${manifest.desktop?.entry}`;

  async function run() {
    const module = await evaluate(source, name);
    if (typeof module.activate !== "function") {
      throw new Error(`${name} must export a function named activate.`);
    }
    if (generation.closed.aborted) return;
    const api = pluginApi(workbench, generation);
    const cleanUp = await module.activate(api);
    if (typeof cleanUp === "function") api.onClose(cleanUp);
  }

  const late = new Error(`activate took over ${ACTIVATION_SECONDS} s.`);
  const deadline = new Promise((_, reject) => setTimeout(reject, ACTIVATION_SECONDS * 1000, late));
  await Promise.race([run(), deadline]);
}

/**
 * Tries an upgrade before the host swaps it in, and returns what went wrong or "". Its runtime
 * answers nobody yet, so the trial ends when `activate` has waited a moment for a call.
 */
export async function rehearse(workbench: Workbench, { plugin, source }: RehearseUi) {
  const { promise: stalled, resolve } = Promise.withResolvers();
  const generation = new Generation(plugin, () => setTimeout(resolve, STALLED_MS));
  try {
    await Promise.race([activate(workbench, generation, source), stalled]);
    return "";
  } catch (error) {
    return String(error);
  } finally {
    generation.close();
  }
}

/** Each call evaluates the module anew, so that no two generations share its variables. */
async function evaluate(source: string, name: string) {
  const named = `${source}\n//# sourceURL=wuu-plugin:${encodeURI(name)}`;
  const url = URL.createObjectURL(new Blob([named], { type: "text/javascript" }));
  try {
    return await import(/* webpackIgnore: true */ url);
  } finally {
    URL.revokeObjectURL(url);
  }
}
