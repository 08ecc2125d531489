// JupyterLab's commands for appearance. No plugin can reach the palette, so they are always there.

import type { JupyterFrontEnd } from "@jupyterlab/application";
import { type ICommandPalette, InputDialog } from "@jupyterlab/apputils";
import type { Workbench } from "../plugins/workbench";

const SET_THEME = "wuu:set-theme";
const RESTORE = "wuu:restore-default-ui";
const NO_THEME = "Follow JupyterLab";

export function addAppearanceCommands(
  { commands }: JupyterFrontEnd,
  palette: ICommandPalette | null,
  current: () => Promise<Workbench>,
): void {
  commands.addCommand(SET_THEME, {
    label: "Choose a wuu Theme…",
    describedBy: {
      args: {
        type: "object",
        properties: { id: { type: ["string", "null"] }, extend: { type: "boolean" } },
      },
    },
    async execute(args) {
      const { id, extend } = args as { id?: string | null; extend?: boolean };
      const workbench = await current();
      const theme = id === undefined && extend === undefined ? await ask(workbench) : id;
      await workbench.choose({ theme: theme === null ? "" : theme, extend_theme: extend });
    },
  });
  commands.addCommand(RESTORE, {
    label: "Restore wuu's Default UI",
    describedBy: { args: { type: "object", properties: {} } },
    execute: async () => (await current()).restoreDefaultUi(),
  });
  for (const command of [SET_THEME, RESTORE]) palette?.addItem({ command, category: "wuu" });
}

/** A theme's id, null for none, or undefined if the user cancels. */
async function ask({ themes, appearance }: Workbench): Promise<string | null | undefined> {
  const named = themes.peek().map(({ id, name, plugin }) => [`${name} (${plugin})`, id] as const);
  const ids = new Map<string, string | null>([[NO_THEME, null], ...named]);
  const { value } = await InputDialog.getItem({
    title: "wuu theme",
    items: [...ids.keys()],
    current: named.findIndex(([, id]) => id === appearance.peek().theme) + 1,
  });
  return value === null ? undefined : ids.get(value);
}
