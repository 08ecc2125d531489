// Starts the areas when there is a first use for them.

import { effect } from "@preact/signals";
import type { Platform, Shell } from "../platform";
import type { Workbench } from "../plugins/workbench";
import { workbenchesOf } from "../plugins/workbenches";
import { entriesOf } from "../views/entries";
import type { Areas, LabParts } from "./areas";

export function areasOnDemand(lab: LabParts, platform: Platform, shell: Shell) {
  let started: Promise<Areas> | undefined;

  function areas(): Promise<Areas> {
    started ??= import("./areas").then(async ({ Areas }) => {
      const made = new Areas(lab, platform, shell);
      await made.start();
      return made;
    });
    return started;
  }

  const { current } = workbenchesOf(platform);
  effect(() => {
    if (lab.tabs.tracker.size > 0 || (current.value && contributes(current.value))) areas();
  });
  return areas;
}

const contributes = (workbench: Workbench) =>
  entriesOf(workbench).some(({ area }) => area !== null) ||
  workbench.plugins.value.some(
    ({ manifest, declaration, added }) =>
      manifest.contributes?.commands?.length ||
      declaration.commands?.length ||
      added("command").length + added("status").length,
  );
