// JupyterLab's menus, dialogs and documents, as the panel needs them.

import { Dialog, InputDialog, showDialog, showErrorMessage } from "@jupyterlab/apputils";
import type { INotebookTracker } from "@jupyterlab/notebook";
import { MenuSvg } from "@jupyterlab/ui-components";
import { CommandRegistry } from "@lumino/commands";
import { signal } from "@preact/signals";
import { cellsOf, watchSelection } from "../cells/selection";
import type { MenuItem, Shell } from "../platform";
import type { Lab } from "./modules";

export function labShell({ notebooks, files, open, openSettings }: Lab): Shell {
  return {
    notebook: frontNotebook(notebooks),
    selection: watchSelection(notebooks),
    cells: () => cellsOf(notebooks?.currentWidget?.content),
    folder: () => files?.model.path ?? "",
    openTab: (session) => open({ session, area: "main" }),
    openSettings,
    menu,
    async confirm(title, body, label) {
      const buttons = [Dialog.cancelButton(), Dialog.warnButton({ label })];
      return (await showDialog({ title, body, buttons, defaultButton: 0 })).button.accept;
    },
    async askText(title, label, text) {
      return (await InputDialog.getText({ title, label, text })).value;
    },
    async askItem(title, items) {
      return (await InputDialog.getItem({ title, items: [...items] })).value;
    },
  };
}

function frontNotebook(notebooks: INotebookTracker | null) {
  const path = signal<string | null>(null);
  const update = () => {
    const context = notebooks?.currentWidget?.context;
    context?.pathChanged.connect(update); // Connecting twice has no effect.
    path.value = context?.path ?? null;
  };
  notebooks?.currentChanged.connect(update);
  update();
  return path;
}

function menu(anchor: HTMLElement, items: MenuItem[]): void {
  const commands = new CommandRegistry();
  const popup = new MenuSvg({ commands });
  popup.addClass("jp-ThemedContainer");
  popup.node.dataset.wuuLayer = "menu";
  items.forEach((item, index) => {
    if (item === "separator") {
      popup.addItem({ type: "separator" });
      return;
    }
    commands.addCommand(`${index}`, {
      label: item.label,
      isToggled: () => !!item.checked,
      async execute() {
        try {
          await item.run();
        } catch (error) {
          await showErrorMessage("wuu", (error as Error).message);
        }
      },
    });
    popup.addItem({ command: `${index}` });
  });
  popup.aboutToClose.connect(() => {
    anchor.focus();
    setTimeout(() => popup.dispose()); // The chosen item runs after the menu has closed.
  });
  const { left, bottom } = anchor.getBoundingClientRect();
  popup.open(left, bottom);
}
