// Keeps open text editors in step with the files that the agent writes. An editor that still showed
// the old text would meet the "File Changed" dialog at its next save.

import type { JupyterFrontEnd, JupyterFrontEndPlugin } from "@jupyterlab/application";
import type { NotebookPanel } from "@jupyterlab/notebook";
import type { Contents } from "@jupyterlab/services";
import { adoptVersion, rewrite, type Text } from "../notebook/documents";
import { pageConnection } from "./connection";

/** A busy session sends news far more often than this. */
const LOOK_MS = 200;

interface Editor {
  context: NotebookPanel["context"];
  content: { editor: { model: Text } };
}

function isEditor(widget: object): widget is Editor {
  const { context, content } = widget as Partial<Editor>;
  return !!context?.isReady && !!content?.editor?.model && !context.model.collaborative;
}

/** An editor with unsaved edits is left alone, and JupyterLab asks which version to keep. */
async function refresh({ context, content }: Editor, contents: Contents.IManager): Promise<void> {
  const { path, model, contentsModel } = context;
  const untouched = () =>
    !context.isDisposed && !model.dirty && context.contentsModel?.hash === contentsModel?.hash;
  if (!untouched() || !contentsModel?.hash) return;
  const { hash } = await contents.get(path, { content: false, hash: true });
  if (hash === contentsModel.hash) return;
  const file = await contents.get(path, {
    type: "file",
    format: "text",
    content: true,
    hash: true,
  });
  if (!untouched()) return;
  // The editor holds newlines, and puts the file's own line ends back when it saves.
  rewrite(content.editor.model, file.content.replace(/\r\n?/g, "\n"));
  model.dirty = false;
  adoptVersion(context, file);
}

export const editorsPlugin: JupyterFrontEndPlugin<void> = {
  id: "wuu-jupyter:editors",
  description: "Shows the agent's changes in text editors that have no unsaved edits.",
  autoStart: true,
  activate({ shell, serviceManager }: JupyterFrontEnd) {
    let due = false;
    function look(): void {
      due = false;
      for (const widget of shell.widgets("main")) {
        // A file that is gone, or no longer text, stays as the editor has it.
        if (isEditor(widget)) refresh(widget, serviceManager.contents).catch(() => {});
      }
    }
    const soon = () => {
      if (!due) setTimeout(look, LOOK_MS);
      due = true;
    };
    const forever = new AbortController().signal;
    const connection = pageConnection(serviceManager.serverSettings);
    // Each step changes its session, but an undo only adds an event.
    connection.on("client.session", soon, forever);
    connection.on(
      "client.events",
      ({ events }) => events.some(({ body }) => body.type === "turn.undone") && soon(),
      forever,
    );
  },
};
