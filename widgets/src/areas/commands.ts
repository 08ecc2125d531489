// The plugins' commands in JupyterLab's palette, where users can also give them shortcuts.

import { type ICommandPalette, Notification } from "@jupyterlab/apputils";
import type { CommandRegistry } from "@lumino/commands";
import { asError } from "../client/hooks";
import type { CommandSpec } from "../generated/wire";
import type { Workbench } from "../plugins/workbench";
import type { Areas } from "./areas";

export interface PaletteCommand {
  id: string;
  label: string;
  caption?: string;
  run(): unknown;
}

const OPENED_BY_COMMAND = ["navigation", "tool", "page", "bottom", "overlay"];

export function commandsOf(workbench: Workbench, areas: Areas): PaletteCommand[] {
  const openers = areas.entries.value
    .filter(({ area }) => area && OPENED_BY_COMMAND.includes(area))
    .map((entry) => ({
      id: `wuu:view:${entry.name}`,
      label: `Open ${entry.title}`,
      caption: entry.description,
      run: () => areas.open(entry),
    }));
  const commands = workbench.plugins.value.flatMap((plugin) => {
    const named = ({ id, title, description = "" }: CommandSpec) => ({
      id: `wuu:command:${plugin.id}/${id}`,
      label: workbench.translate(plugin.id, title || id),
      caption: workbench.translate(plugin.id, description),
    });
    const declared = [
      ...(plugin.manifest.contributes?.commands ?? []),
      ...(plugin.declaration.commands ?? []),
    ];
    return [
      ...plugin.added("command").map((command) => ({
        ...named(command),
        run: () => command.run({ text: "", session: areas.session() }),
      })),
      ...declared.map((command) => ({
        ...named(command),
        run: () => runDeclared(workbench, areas, plugin.id, command),
      })),
    ];
  });
  return [...openers, ...commands];
}

/** A prompt is left in the composer, because the person may not be looking at that conversation. */
async function runDeclared(workbench: Workbench, areas: Areas, plugin: string, spec: CommandSpec) {
  const takesText = spec.prompt?.includes("$ARGUMENTS");
  const text = takesText
    ? await areas.shell.askText(spec.title || spec.id, spec.description ?? "", "")
    : "";
  if (text === null) return;
  const request = {
    plugin,
    command: spec.id,
    text,
    session: areas.session(),
    path: workbench.root,
  };
  const result = await workbench.platform.connection.call("commands.run", request);
  if (result.text) Notification.info(result.text, { autoClose: 8000 });
  if (result.prompt)
    await areas.lab.app.commands.execute("wuu:open", { compose: { text: result.prompt } });
}

/** Returns what takes them away again. Of two with one id, the first stays. */
export function offer(
  offered: readonly PaletteCommand[],
  commands: CommandRegistry,
  palette: ICommandPalette | null,
): () => void {
  const added = offered.flatMap(({ id, label, caption, run }) => {
    if (commands.hasCommand(id)) return [];
    const describedBy = { args: { type: "object" } };
    const command = commands.addCommand(id, {
      label,
      caption,
      describedBy,
      execute: () => attempt(run),
    });
    return [palette?.addItem({ command: id, category: "wuu" }), command];
  });
  return () => {
    for (const each of added) each?.dispose();
  };
}

export async function attempt(run: () => unknown): Promise<void> {
  try {
    await run();
  } catch (error) {
    Notification.error(asError(error).message, { autoClose: false });
  }
}
