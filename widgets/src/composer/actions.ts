// What can be done with a draft, by the native composer or by a plugin's.

import { useState } from "preact/hooks";
import { usePlatform, useShell } from "../platform";
import { parseCommand, useCommands } from "./commands";
import type { Destination } from "./destination";
import { imageOf, MOST_IMAGES } from "./images";
import { type Item, itemsOf } from "./items";
import { type Draft, EMPTY } from "./outbox";

export type Composing = ReturnType<typeof useComposing>;

export function useComposing(to: Destination) {
  const { connection } = usePlatform();
  const shell = useShell();
  const commands = useCommands(to);
  const [selectionOn, setSelectionOn] = useState(true);
  const { outbox, key, notebook } = to;
  const draft = outbox.draft(key);
  const running = to.session?.running;

  const current = notebook === shell.notebook.value ? shell.selection.value : null;
  const named = ({ id }: { id: string }) =>
    draft.items.some((item) => item.kind === "cell" && item.cell === id);
  // An edited message has its own, and a cell that is attached needs no pointing to.
  const needless = draft.editing || (!current?.text && current?.cells.every(named));
  const selection = needless ? null : current;

  function fail(error: Error) {
    outbox.error.value = error.message;
  }

  function send(message: Draft, steer: boolean) {
    const selected = notebook && selection && selectionOn ? itemsOf(notebook, selection) : [];
    const if_running = steer && running && !message.editing ? "steer" : "queue";
    to.send({ ...message, selected, if_running });
  }

  async function runCommand(typed: Draft, name: string, text: string, steer: boolean) {
    outbox.hush();
    outbox.write(key, { text: "" });
    try {
      const result = await commands.run(name, text);
      if (result?.prompt) {
        for (const item of typed.items) outbox.remove(item);
        send({ text: result.prompt, items: typed.items }, steer);
      }
      outbox.reply.value = result?.text ?? "";
    } catch (error) {
      outbox.restore(key, typed);
      fail(error as Error);
    }
  }

  /** It reads the draft anew, since a plugin may have set it in the same breath. */
  function submit(steer = false) {
    const now = outbox.draft(key);
    const command = now.editing ? null : parseCommand(now.text);
    if (command) runCommand(now, command.name, command.text, steer);
    else if (isReady(now)) {
      outbox.replace(key, now.editing?.before ?? EMPTY);
      send(now, steer);
    }
  }

  function addFiles(files: File[]) {
    outbox.hush();
    const held = outbox.draft(key).items.filter(({ kind }) => kind === "image").length;
    if (held + files.length > MOST_IMAGES) {
      return fail(new Error(`A message takes at most ${MOST_IMAGES} images.`));
    }
    for (const file of files) {
      const item: Item = { kind: "image", label: file.name || "Image", image: imageOf(file) };
      outbox.add(key, item);
      item.image.catch((error) => {
        outbox.remove(item);
        fail(error);
      });
    }
  }

  const { editing } = draft;
  return {
    draft,
    ready: isReady(draft),
    commands,
    selection,
    selectionOn,
    toggleSelection: () => setSelectionOn(!selectionOn),
    submit,
    addFiles,
    stopEditing: editing && (() => outbox.replace(key, editing.before)),
    stop: running
      ? () => connection.call("sessions.stop", { session: key }).catch(fail)
      : undefined,
  };
}

const isReady = ({ text, items }: Draft) => text.trim() !== "" || items.length > 0;
