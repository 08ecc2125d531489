// The left tab: the plugins' pages and tools. Those that are not pinned are in a menu.

import { Icon } from "../kit";
import type { MenuItem } from "../platform";
import { Target } from "../plugins/skin";
import { Button } from "../ui/Button";
import type { Areas } from "./areas";
import type { Arranged, Group } from "./arrangement";

export function Navigation({ areas }: { areas: Areas }) {
  const entries = [...areas.group("navigation"), ...areas.group("tool")];
  const byId = (act: (entry: Arranged) => unknown) => (id: string) => {
    const entry = entries.find(({ name }) => name === id);
    if (!entry) throw new Error(`There is no entry "${id}".`);
    act(entry);
  };
  return (
    <nav class="wuu-frame" aria-label="wuu plugins" data-wuu-layer="navigation">
      <header class="wuu-header" data-wuu-component="workspace-header">
        <h2 class="wuu-line">Plugins</h2>
      </header>
      <div class="wuu-frame-body">
        <Target
          name="navigation.primary"
          snapshot={() => ({
            nodes: entries.map(({ name, title, pinned }) => ({ id: name, title, pinned })),
            active: areas.active.value,
          })}
          actions={{
            activate: byId((entry) => areas.open(entry)),
            pin: byId((entry) => areas.pin(entry, true)),
            unpin: byId((entry) => areas.pin(entry, false)),
          }}
        >
          <List areas={areas} group="navigation" title="Pages" />
          <List areas={areas} group="tool" title="Tools" />
        </Target>
      </div>
    </nav>
  );
}

function List({ areas, group, title }: { areas: Areas; group: Group; title: string }) {
  const entries = areas.group(group);
  if (entries.length === 0) return null;
  const pinned = entries.filter((entry) => entry.pinned);
  return (
    <div class="wuu-entries">
      <h3 class="wuu-label">{title}</h3>
      <ul aria-label={title}>
        {pinned.map((entry) => (
          <li key={entry.name} data-wuu-component="navigation-entry">
            <button
              type="button"
              title={entry.description || entry.title}
              aria-current={areas.active.value === entry.name ? "page" : undefined}
              onClick={() => areas.open(entry)}
            >
              <Icon name={entry.icon} />
              <span class="wuu-line">{entry.title}</span>
            </button>
            <Button
              icon="more"
              title={`Arrange ${entry.title}`}
              aria-haspopup="menu"
              onClick={({ currentTarget }) =>
                areas.shell.menu(currentTarget, arrangingMenu(areas, group, entry))
              }
            />
          </li>
        ))}
        {pinned.length < entries.length && (
          <li class="wuu-muted">
            <button
              type="button"
              aria-haspopup="menu"
              onClick={({ currentTarget }) =>
                areas.shell.menu(currentTarget, overflowMenu(areas, group))
              }
            >
              <Icon name="more" />
              <span class="wuu-line">More {title.toLowerCase()}</span>
            </button>
          </li>
        )}
      </ul>
    </div>
  );
}

export function arrangingMenu(areas: Areas, group: Group, entry: Arranged): MenuItem[] {
  if (!entry.pinned) return [{ label: "Pin", run: () => areas.pin(entry, true) }];
  const entries = areas.group(group);
  const pinned = entries.filter((each) => each.pinned);
  const move = (label: string, step: number) => {
    const other = pinned[pinned.findIndex(({ name }) => name === entry.name) + step];
    return other ? [{ label, run: () => areas.arrangement.swap(entries, entry, other) }] : [];
  };
  const unpin = { label: "Unpin", run: () => areas.pin(entry, false) };
  return [...move("Move Up", -1), ...move("Move Down", 1), unpin];
}

export function overflowMenu(areas: Areas, group: Group): MenuItem[] {
  const rest = areas.group(group).filter(({ pinned }) => !pinned);
  return [
    ...rest.map((entry) => ({ label: entry.title, run: () => areas.open(entry) })),
    "separator",
    ...rest.map((entry) => ({ label: `Pin ${entry.title}`, run: () => areas.pin(entry, true) })),
  ];
}
