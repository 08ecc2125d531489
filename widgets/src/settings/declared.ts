// A plugin's declared settings, with the values that hold in one workspace.

import { usePluginsRevision } from "../client/hooks";
import type { SetSetting, SettingValue } from "../generated/wire";
import { usePlatform } from "../platform";
import { useResource } from "./loading";

export type Change = Pick<SetSetting, "name" | "value" | "scope" | "address">;

/** Where a change must go: the user's value for this workspace would hide one for all. */
export const scopeOf = ({ layer }: SettingValue) =>
  layer === "user_here" ? ("workspace" as const) : undefined;

export const secretProps = ({ value }: SettingValue) =>
  ({ type: "password", placeholder: value ? "Saved. Type to replace it." : "Not saved" }) as const;

export function useDeclared(plugin: string, path: string) {
  const { connection } = usePlatform();
  const values = useResource(
    () => connection.call("settings.describe", { plugin, path }),
    [usePluginsRevision()],
  );

  async function write(changes: Change[]) {
    for (const change of changes)
      await connection.call("settings.set", { plugin, path, ...change });
  }

  /** In order, up to the first that is refused. */
  const save = (...changes: Change[]) => values.after(write(changes));
  return { ...values, save };
}
