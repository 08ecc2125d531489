// Runs a plugin's module, which is one ES module that exports `activate(api)`.

import { pluginApi } from "./api";
import type { Generation } from "./generation";
import type { Workbench } from "./workbench";

const ACTIVATION_SECONDS = 10;

export async function activate(workbench: Workbench, generation: Generation, hash: string) {
  const { id, manifest } = generation.described.peek();
  const source = await workbench.asset(id, hash);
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
