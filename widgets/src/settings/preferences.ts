// The settings that belong to no plugin.

import { usePluginsRevision } from "../client/hooks";
import type { Preferences, UpdatePreferences } from "../generated/wire";
import { usePlatform } from "../platform";
import { useResource } from "./loading";

export type Edit = (now: Preferences) => UpdatePreferences;

/** Budgets and aliases are saved whole, so each edit starts from the outcome of the one before. */
let lastEdit: Promise<unknown> = Promise.resolve();

export function usePreferences() {
  const { connection } = usePlatform();
  const update = (change: UpdatePreferences) => connection.call("settings.preferences", change);
  const preferences = useResource(() => update({}), [usePluginsRevision()]);

  function save(edit: Edit): Promise<unknown> {
    const apply = async () => update(edit(await update({})));
    lastEdit = lastEdit.then(apply, apply);
    return preferences.after(lastEdit);
  }

  return { ...preferences, save };
}
