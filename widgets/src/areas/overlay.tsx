// A View in one of JupyterLab's dialogs.

import { Dialog } from "@jupyterlab/apputils";
import { Widget } from "@lumino/widgets";
import { effect } from "@preact/signals";
import { mount } from "../modules/mount";
import { InWorkspace } from "../plugins/skin";
import type { Workbench } from "../plugins/workbench";
import { type Entry, entriesOf } from "../views/entries";
import { PluginView } from "../views/PluginView";

class Overlay extends Dialog<void> {
  /** A dialog takes Enter for its own button, but here that belongs to the View's controls. */
  override handleEvent(event: Event): void {
    const isEnter = event instanceof KeyboardEvent && event.key === "Enter";
    if (!isEnter || !(event.target as Element).closest(".wuu")) super.handleEvent(event);
  }
}

export async function showOverlay(workbench: Workbench, entry: Entry, context: unknown) {
  const body = new Widget();
  body.addClass("wuu-overlay");
  const buttons = [Dialog.cancelButton({ label: "Close" })];
  const dialog = new Overlay({
    title: entry.title,
    body,
    buttons,
    hasClose: true,
    focusNodeSelector: "input, select, textarea",
  });
  dialog.node.firstElementChild?.setAttribute("data-wuu-layer", "dialog");
  const close = () => dialog.reject();
  const erase = mount(
    body.node,
    workbench.platform,
    <InWorkspace path={workbench.root}>
      <PluginView plugin={entry.plugin} view={entry.view} context={context} actions={{ close }} />
    </InWorkspace>,
  );
  // The View's controls come after the dialog has opened, and so too late for its own focusing.
  const arrivals = new MutationObserver(() => {
    const first = body.node.querySelector<HTMLElement>("input, select, textarea");
    first?.focus();
    if (first) arrivals.disconnect();
  });
  arrivals.observe(body.node, { childList: true, subtree: true });
  const stop = effect(() => {
    if (!entriesOf(workbench).some(({ name }) => name === entry.name)) close();
  });
  try {
    await dialog.launch();
  } finally {
    stop();
    arrivals.disconnect();
    erase();
  }
}
