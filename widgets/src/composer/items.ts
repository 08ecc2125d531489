// What goes along with a message. Each is read when the message is sent, so that it is fresh.

import { type Connection, isError } from "../client/connection";
import type { Attachment, Image } from "../generated/wire";
import type { Selection } from "../platform";

export type Item = { label: string } & (
  | { kind: "variable"; notebook: string }
  | { kind: "cell"; notebook: string; cell: string }
  | { kind: "file"; folder: string }
  | { kind: "image"; image: Promise<Image> }
  | { kind: "ready"; content: Attachment["content"] }
);

/** More selected cells than this are only pointed to. */
const WHOLE_CELLS = 10;
const SELECTED_CHARACTERS = 20_000;

export const textItem = (label: string, text: string): Item => ({
  kind: "ready",
  label,
  content: [{ type: "text", text }],
});

export function isSame(a: Item, b: Item): boolean {
  if (a.kind === "cell" && b.kind === "cell") return a.cell === b.cell && a.notebook === b.notebook;
  return a === b || (a.kind !== "image" && JSON.stringify(a) === JSON.stringify(b));
}

export function labelOf({ cells, text }: Selection): string {
  const [first, last] = [cells[0]?.number, cells.at(-1)?.number];
  if (first !== last) return `Cells ${first}–${last}`;
  return text ? `Selection in cell ${first}` : `Cell ${first}`;
}

/** What a person has selected goes along. Of a cell that only holds the cursor, its place does. */
export function itemsOf(notebook: string, selection: Selection): Item[] {
  const { cells, text } = selection;
  if (cells.length > 1 && cells.length <= WHOLE_CELLS) {
    return cells.map(({ id, number }) => cellItem(notebook, id, number));
  }
  const ends = [...new Set([cells[0], cells.at(-1)])];
  const place = ends.map((cell) => `cell ${cell?.number} (id ${cell?.id})`).join(" to ");
  const cut = text.length > SELECTED_CHARACTERS ? "\n[The rest is left out.]" : "";
  const told = text
    ? `The user has selected this in ${place}:\n${text.slice(0, SELECTED_CHARACTERS)}${cut}`
    : `The user is at ${place}.`;
  return [textItem(labelOf(selection), told)];
}

export function cellItem(notebook: string, cell: string, number: number): Item {
  return { kind: "cell", label: `Cell ${number}`, notebook, cell };
}

export async function read(item: Item, connection: Connection, session: string) {
  const ask = (service: string, name: string, path: string, params: Record<string, string>) =>
    connection.deliver("registry.call", { service, name, path, params }) as Promise<Attachment>;
  const { label } = item;
  switch (item.kind) {
    case "ready":
      return { label, content: item.content };
    case "image":
      return { label, content: [await item.image] };
    case "file":
      return ask("files.context", "attach", item.folder, { folder: item.folder, path: label });
    case "cell": {
      const { notebook, cell } = item;
      return ask("notebook.context", "cell", notebook, { notebook, cell, session });
    }
    case "variable": {
      const { notebook } = item;
      return ask("notebook.context", "variable", notebook, { notebook, name: label }).catch(
        (error: Error): Attachment => {
          if (!isError(error, "ToolError")) throw error;
          // A cell that runs for hours must not hold up the message.
          return { label: `${label} (not read)`, content: [{ type: "text", text: error.message }] };
        },
      );
    }
  }
}
