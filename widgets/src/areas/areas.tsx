// Places the current workspace's entries in JupyterLab, and takes them away with their plugins.
// This is loaded when a plugin first has something to place.

import type { JupyterFrontEnd } from "@jupyterlab/application";
import type { ICommandPalette } from "@jupyterlab/apputils";
import type { IStateDB } from "@jupyterlab/statedb";
import type { IStatusBar } from "@jupyterlab/statusbar";
import { Widget } from "@lumino/widgets";
import { computed, effect, type ReadonlySignal, signal, untracked } from "@preact/signals";
import { iconPath } from "../kit/icons";
import { mount } from "../modules/mount";
import type { Platform, Shell, ViewRequest } from "../platform";
import { InCurrentWorkspace } from "../plugins/skin";
import type { Workbench } from "../plugins/workbench";
import { workbenchesOf } from "../plugins/workbenches";
import { type Entry, entriesOf } from "../views/entries";
import { AreaTab, type Place } from "./AreaTab";
import { type Arranged, Arrangement, type Group } from "./arrangement";
import { commandsOf, offer } from "./commands";
import { TabContent } from "./frames";
import { showOverlay } from "./overlay";
import { hasStatus, Status } from "./Status";
import type { Tabs } from "./tabs";

export interface LabParts {
  app: JupyterFrontEnd;
  tabs: Tabs;
  state: IStateDB | null;
  palette: ICommandPalette | null;
  statusBar: IStatusBar | null;
  /** The session in the sidebar. */
  session(): string | null;
}

const NAVIGATION: Place = {
  area: "left",
  name: "",
  title: "wuu Plugins",
  icon: iconPath("grid"),
  rank: 151,
};
const FIRST_TOOL_RANK = 300;

export class Areas {
  readonly arrangement: Arrangement;
  readonly entries: ReadonlySignal<Entry[]>;
  /** The name of the entry whose page is in front. */
  readonly active = signal<string | null>(null);

  private readonly current: ReadonlySignal<Workbench | null>;

  constructor(
    readonly lab: LabParts,
    private readonly platform: Platform,
    readonly shell: Shell,
  ) {
    this.arrangement = new Arrangement(lab.state);
    this.current = workbenchesOf(platform).current;
    this.entries = computed(() => (this.current.value ? entriesOf(this.current.value) : []));
  }

  async start(): Promise<void> {
    const { app, palette } = this.lab;
    await this.arrangement.restore();
    const followFront = () => {
      const front = app.shell.currentWidget;
      this.active.value = front instanceof AreaTab ? front.place.name : null;
    };
    app.shell.currentChanged?.connect(followFront);
    followFront();
    effect(() => this.placeTabs());
    effect(() => {
      const workbench = this.current.value;
      return offer(workbench ? commandsOf(workbench, this) : [], app.commands, palette);
    });
    const withStatus = computed(() => {
      const workbench = this.current.value;
      return workbench && hasStatus(workbench) ? workbench : null;
    });
    effect(() => (withStatus.value ? this.showStatus(withStatus.value) : undefined));
  }

  group(group: Group): Arranged[] {
    return this.arrangement.arrange(this.entries.value, group);
  }

  /** The sidebar's session, if it is of the current workspace. */
  session(): string | null {
    const id = this.lab.session();
    return this.current.peek()?.showing.some((session) => session.id === id) ? id : null;
  }

  draw(tab: AreaTab): () => void {
    const redraw = () =>
      mount(tab.node, this.platform, <TabContent areas={this} tab={tab} place={tab.place} />);
    tab.onChange = redraw;
    return redraw();
  }

  open(entry: Entry, context?: unknown, workbench = this.current.peek()): void {
    if (!workbench) return;
    const { tabs } = this.lab;
    if (entry.area === "overlay") return void showOverlay(workbench, entry, context);
    const tool = workbench === this.current.peek() && entry.area === "tool";
    const place = tool ? this.toolPlace(entry) : pagePlace(entry, workbench.root);
    tabs.open({ ...place, context: context ?? tabs.find(place)?.place.context });
  }

  openView({ plugin, view, context, root }: ViewRequest): void {
    const open = workbenchesOf(this.platform).all.peek();
    const workbench = open.find((each) => each.root === root) ?? this.current.peek();
    const entries = workbench ? entriesOf(workbench) : [];
    const entry = entries.find((each) => each.plugin === plugin && each.view === view);
    if (!entry) throw new Error(`Plugin "${plugin}" has no View "${view}".`);
    this.open(entry, context, workbench);
  }

  pin(entry: Entry, pinned: boolean): void {
    this.arrangement.pin(entry, pinned);
    if (!pinned && entry.area === "tool") this.closeTool(entry);
    // The row whose menu this was has gone, and the keyboard's focus with it.
    const navigation = this.lab.tabs.find(NAVIGATION);
    if (!pinned && navigation?.isVisible) navigation.activate();
  }

  /** A pinned tool's tab comes back at once, collapsed. */
  closeTool(entry: Entry): void {
    this.lab.tabs.find(this.toolPlace(entry))?.dispose();
    this.placeTabs();
  }

  private toolPlace(entry: Entry): Place {
    const rank = FIRST_TOOL_RANK + this.group("tool").findIndex(({ name }) => name === entry.name);
    return {
      area: "right",
      name: entry.name,
      title: entry.title,
      icon: iconPath(entry.icon),
      rank,
    };
  }

  private placeTabs(): void {
    const root = this.current.value?.root;
    if (root === undefined) return;
    const { tabs } = this.lab;
    const [entries, tools] = [this.entries.value, this.group("tool")];
    const listed = tools.length + this.group("navigation").length > 0;
    const wanted = ({ area, name, root: home }: Place) => {
      if (area === "left") return listed;
      if (area === "right") return tools.some((tool) => tool.name === name);
      return home !== root || entries.some((entry) => entry.name === name);
    };
    untracked(() => {
      for (const tab of tabs.tracker.filter(({ place }) => !wanted(place))) tab.dispose();
      if (listed) tabs.put(NAVIGATION);
      for (const entry of [...tools, ...entries.filter(({ area }) => area !== "tool")]) {
        const place = entry.area === "tool" ? this.toolPlace(entry) : pagePlace(entry, root);
        const tab = tabs.find(place);
        const pinned = "pinned" in entry && entry.pinned;
        if (tab || pinned) tabs.put({ ...place, context: tab?.place.context });
      }
    });
  }

  private showStatus(workbench: Workbench): () => void {
    const item = new Widget();
    item.addClass("wuu-status");
    const erase = untracked(() =>
      mount(
        item.node,
        this.platform,
        <InCurrentWorkspace>
          <Status workbench={workbench} />
        </InCurrentWorkspace>,
      ),
    );
    const registered = this.lab.statusBar?.registerStatusItem("wuu:plugins", {
      item,
      align: "right",
      rank: 100,
    });
    return () => {
      erase();
      registered?.dispose();
      item.dispose();
    };
  }
}

function pagePlace({ area, name, title, icon }: Entry, root: string): Place {
  return { area: area === "bottom" ? "down" : "main", name, title, icon: iconPath(icon), root };
}
