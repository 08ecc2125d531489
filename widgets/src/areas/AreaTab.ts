// One of JupyterLab's own tabs, in a sidebar, the main area or the bottom panel.

import { LabIcon } from "@jupyterlab/ui-components";
import type { Message } from "@lumino/messaging";
import { Widget } from "@lumino/widgets";

/** All that it takes to put a tab back, before any plugin is known. It is saved with the layout. */
export interface Place {
  area: "left" | "right" | "main" | "down";
  /** The entry's name. The left tab, which lists the entries, has none. */
  name: string;
  title: string;
  /** Path data. */
  icon: string;
  rank?: number;
  /** The workspace that it stays with. The sidebars follow the current one. */
  root?: string;
  context?: unknown;
}

export type Draw = (tab: AreaTab) => Promise<() => void>;

export const idOf = ({ area, name, root = "" }: Place) =>
  ["wuu", area, name, root].filter(Boolean).map(encodeURIComponent).join(":");

export class AreaTab extends Widget {
  place: Place;
  onChange?: () => void;

  private drawn?: Promise<() => void>;

  constructor(
    place: Place,
    private readonly draw: Draw,
  ) {
    super();
    this.id = idOf(place);
    this.node.tabIndex = -1;
    this.addClass("wuu-area");
    this.place = place;
    this.setPlace(place);
  }

  setPlace(place: Place): void {
    const inSidebar = place.area === "left" || place.area === "right";
    this.place = place;
    this.title.label = inSidebar ? "" : place.title;
    this.title.caption = place.title;
    this.title.closable = !inSidebar;
    this.title.icon = labIcon(place.icon).bindprops({
      stylesheet: inSidebar ? "sideBar" : "mainAreaTab",
    });
    if (inSidebar) this.node.style.minWidth = "var(--jp-sidebar-min-width)";
    this.onChange?.();
  }

  override dispose(): void {
    if (this.isDisposed) return;
    this.drawn?.then((erase) => erase());
    super.dispose();
  }

  override processMessage(message: Message): void {
    super.processMessage(message);
    const shown = message.type === "after-attach" || message.type === "after-show";
    if (shown && this.isVisible) this.drawn ??= this.draw(this);
  }

  protected override onCloseRequest(): void {
    this.dispose();
  }

  protected override onActivateRequest(): void {
    if (!this.node.contains(document.activeElement)) this.node.focus();
  }
}

const icons = new Map<string, LabIcon>();

function labIcon(path: string): LabIcon {
  const data = path.replace(/[^\w\s.,-]/g, "");
  const svgstr = `<svg xmlns="http://www.w3.org/2000/svg" width="16" viewBox="0 0 16 16"><path class="jp-icon3" style="fill: none" stroke="#616161" stroke-width="1.5" stroke-linecap="round" stroke-linejoin="round" d="${data}"/></svg>`;
  const icon = icons.get(data) ?? new LabIcon({ name: `wuu:view-${icons.size}`, svgstr });
  icons.set(data, icon);
  return icon;
}
