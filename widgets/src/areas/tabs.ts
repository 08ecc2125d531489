// Keeps the tabs of plugins in JupyterLab's shell and in its saved layout.
// This much is loaded at start-up. It adds nothing to the page by itself.

import type { ILayoutRestorer, JupyterFrontEnd } from "@jupyterlab/application";
import { WidgetTracker } from "@jupyterlab/apputils";
import type { ReadonlyPartialJSONObject } from "@lumino/coreutils";
import { AreaTab, type Draw, idOf, type Place } from "./AreaTab";

const RESTORE = "wuu:restore-tab";

export class Tabs {
  readonly tracker = new WidgetTracker<AreaTab>({ namespace: "wuu-areas" });

  constructor(
    private readonly app: JupyterFrontEnd,
    restorer: ILayoutRestorer | null,
    private readonly draw: Draw,
  ) {
    app.commands.addCommand(RESTORE, {
      describedBy: { args: { type: "object" } },
      execute: (place) => void this.put(place as unknown as Place),
    });
    restorer?.restore(this.tracker, {
      command: RESTORE,
      args: ({ place }) => place as unknown as ReadonlyPartialJSONObject,
      name: ({ id }) => id,
    });
  }

  find(place: Place): AreaTab | undefined {
    return this.tracker.find(({ id }) => id === idOf(place));
  }

  /** Adds the tab, or brings it up to date. */
  put(place: Place): AreaTab {
    const known = this.find(place);
    if (known && JSON.stringify(known.place) === JSON.stringify(place)) return known;
    const tab = known ?? new AreaTab(place, this.draw);
    const { isVisible } = tab;
    if (!known || known.place.rank !== place.rank) {
      this.app.shell.add(tab, place.area, { rank: place.rank, activate: false });
      if (isVisible) this.app.shell.activateById(tab.id);
    }
    tab.setPlace(place);
    if (known) this.tracker.save(tab);
    else this.tracker.add(tab);
    return tab;
  }

  open(place: Place): void {
    this.app.shell.activateById(this.put(place).id);
  }
}
