// What the host draws around a View in a tab.

import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { InCurrentWorkspace, InWorkspace, Slot, Target, useWorkbench } from "../plugins/skin";
import { Button } from "../ui/Button";
import { entriesOf } from "../views/entries";
import { PluginView } from "../views/PluginView";
import type { AreaTab, Place } from "./AreaTab";
import type { Areas } from "./areas";
import { arrangingMenu, Navigation, overflowMenu } from "./Navigation";

interface Props {
  areas: Areas;
  tab: AreaTab;
  place: Place;
}

export function TabContent({ areas, tab, place }: Props) {
  const { area, root = "" } = place;
  if (area === "left" || area === "right") {
    return (
      <InCurrentWorkspace>
        {area === "left" ? <Navigation areas={areas} /> : <Tool areas={areas} place={place} />}
      </InCurrentWorkspace>
    );
  }
  return (
    <InWorkspace path={root}>
      <Page tab={tab} place={place} />
    </InWorkspace>
  );
}

function Page({ tab, place }: Omit<Props, "areas">) {
  const workbench = useWorkbench();
  const { name, context } = place;
  const entry = workbench && entriesOf(workbench).find((each) => each.name === name);
  useEffect(() => {
    if (workbench && !entry) tab.dispose();
  }, [workbench, entry]);
  if (!entry) return null;
  const actions = { close: () => tab.dispose() };
  return (
    <div class="wuu-frame" data-wuu-component="workspace-page">
      <Body title={entry.title}>
        <PluginView plugin={entry.plugin} view={entry.view} context={context} actions={actions} />
      </Body>
    </div>
  );
}

function Tool({ areas, place }: Omit<Props, "tab">) {
  const tools = areas.group("tool");
  const entry = tools.find(({ name }) => name === place.name);
  if (!entry) return null;
  const select = (id: string) => tools.some((tool) => tool.name === id && areas.open(tool));
  const close = () => areas.closeTool(entry);
  return (
    <div class="wuu-frame" data-wuu-component="workspace-panel">
      <Target
        name="header.workspace"
        snapshot={() => ({
          title: entry.title,
          tabs: tools.map(({ name, title }) => ({ id: name, title, active: name === entry.name })),
          busy: false,
        })}
        actions={{ "select-tab": select, "close-tab": (id) => id === entry.name && close() }}
      >
        <header class="wuu-header" data-wuu-component="workspace-header">
          <h2 class="wuu-line">{entry.title}</h2>
          <Button
            icon="more"
            title="Arrange tools"
            aria-haspopup="menu"
            onClick={({ currentTarget }) =>
              areas.shell.menu(currentTarget, [
                ...arrangingMenu(areas, "tool", entry),
                "separator",
                ...overflowMenu(areas, "tool"),
              ])
            }
          />
          {!entry.pinned && <Button icon="close" title="Close" onClick={close} />}
        </header>
      </Target>
      <Slot name="workspace.header" snapshot={() => ({})} />
      <Body title={entry.title}>
        <PluginView
          plugin={entry.plugin}
          view={entry.view}
          context={place.context}
          actions={{ close }}
        />
      </Body>
    </div>
  );
}

function Body({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it.
    <section class="wuu-frame-body" aria-label={title} tabIndex={0}>
      {children}
    </section>
  );
}
