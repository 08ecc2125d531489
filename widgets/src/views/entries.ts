// The ways to reach Views: from manifests, from runtimes and from modules, as one list.

import type { ViewEntry } from "../generated/wire";
import type { ActivePlugin } from "../plugins/generation";
import type { Workbench } from "../plugins/workbench";
import type { Area } from "./api";

export interface Entry extends Required<Omit<ViewEntry, "id">> {
  /** `plugin/id`. */
  name: string;
  plugin: string;
  /** Null for a View that asks for no place. */
  area: Area | null;
}

/** By order, then plugin, then id. Reading it subscribes to the plugins' changes. */
export function entriesOf(workbench: Workbench, area?: Area): Entry[] {
  const entries = workbench.plugins.value.flatMap((plugin) =>
    declaredBy(plugin).map((each) => ({
      name: `${plugin.id}/${each.id}`,
      plugin: plugin.id,
      view: each.view,
      area: each.area ?? null,
      title: workbench.translate(plugin.id, each.title || each.id),
      description: workbench.translate(plugin.id, each.description ?? ""),
      icon: each.icon || (plugin.manifest.icon ?? ""),
      order: each.order ?? 0,
    })),
  );
  return entries
    .filter((entry) => area === undefined || entry.area === area)
    .sort((a, b) => a.order - b.order || Number(a.name > b.name) - Number(a.name < b.name));
}

/** A manifest that gives a View a place overrules the View's own wish. */
function declaredBy(plugin: ActivePlugin) {
  const { navigation, workspace_tools, settings_pages } = plugin.manifest.contributes ?? {};
  const inArea = (area: Area, entries: readonly ViewEntry[] = []) =>
    entries.map((entry) => ({ ...entry, area }));
  const listed = [
    ...inArea("navigation", navigation),
    ...inArea("tool", workspace_tools),
    ...inArea("settings", settings_pages),
  ];
  const views = [...(plugin.declaration.views ?? []), ...plugin.added("view")]
    .filter(({ id }) => !listed.some(({ view }) => view === id))
    .map((view) => ({ ...view, view: view.id }));
  return [...listed, ...views];
}
