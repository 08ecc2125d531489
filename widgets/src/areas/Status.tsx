// The plugins' part of JupyterLab's status bar.

import { Icon } from "../kit";
import { Target } from "../plugins/skin";
import type { Workbench } from "../plugins/workbench";
import type { StatusItem } from "../views/api";
import { entriesOf } from "../views/entries";
import { PluginView } from "../views/PluginView";
import { attempt } from "./commands";

const ICONS = { info: undefined, busy: "spinner", warning: "alert", error: "alert" };

export const hasStatus = (workbench: Workbench) =>
  entriesOf(workbench, "status").length > 0 ||
  workbench.plugins.value.some((plugin) => plugin.added("status").length > 0);

export function Status({ workbench }: { workbench: Workbench }) {
  const items = workbench.plugins.value.flatMap((plugin) =>
    plugin.added("status").map(({ value }) => ({
      ...value,
      id: `${plugin.id}/${value.id}`,
      title: workbench.translate(plugin.id, String(value.title)),
      kind: value.kind ?? "info",
      progress: value.progress ?? null,
    })),
  );
  const activate = (id: string) => attempt(() => items.find((item) => item.id === id)?.run?.());
  return (
    <>
      <Target
        name="app.status"
        snapshot={() => ({
          items: items.map(({ id, title, kind, progress }) => ({ id, title, kind, progress })),
        })}
        actions={{ "activate-item": activate }}
      >
        {items.map((item) => (
          <Item key={item.id} item={item} activate={() => activate(item.id)} />
        ))}
      </Target>
      {entriesOf(workbench, "status").map(({ name, plugin, view }) => (
        <PluginView
          key={name}
          plugin={plugin}
          view={view}
          onError={({ message }) =>
            workbench.report(plugin, `The View "${view}" failed: ${message}`)
          }
        />
      ))}
    </>
  );
}

function Item({ item, activate }: { item: StatusItem; activate: () => void }) {
  const { title, kind = "info", icon = ICONS[kind], progress } = item;
  const anchors = { "data-wuu-component": "status-item", "data-wuu-variant": kind };
  const content = (
    <>
      {icon && <Icon name={icon} />}
      <span class="wuu-line">{title}</span>
      {progress != null && <progress aria-label={title} value={progress} />}
    </>
  );
  if (!item.run) return <span {...anchors}>{content}</span>;
  return (
    <button type="button" {...anchors} onClick={activate}>
      {content}
    </button>
  );
}
