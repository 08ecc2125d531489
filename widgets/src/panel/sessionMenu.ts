// What can be done to a whole session, from its row in the list or from its header.

import type { Connection } from "../client/connection";
import type { ExportSession, Session } from "../generated/wire";
import type { MenuItem, Shell } from "../platform";

type Format = NonNullable<ExportSession["format"]>;

const FORMATS: [Format, title: string, extension: string][] = [
  ["markdown", "Markdown", "md"],
  ["notebook", "Notebook", "ipynb"],
  ["jsonl", "JSON Lines", "jsonl"],
];

export const titleOf = (session: Session) => session.title || session.name || "Untitled session";

export function sessionMenu(session: Session, connection: Connection, shell: Shell): MenuItem[] {
  const { id, archived } = session;
  const title = titleOf(session);

  async function rename() {
    const text = await shell.askText("Rename session", "Title", title);
    if (text?.trim()) await connection.call("sessions.update", { session: id, title: text.trim() });
  }

  async function download(format: Format, extension: string) {
    const text = await connection.call("sessions.export", { session: id, format });
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
    link.download = `${title.slice(0, 60)}.${extension}`;
    link.click();
    URL.revokeObjectURL(link.href);
  }

  async function erase() {
    const warning = `“${title}” will be deleted for good. Its forks stay.`;
    if (await shell.confirm("Delete session", warning, "Delete")) {
      await connection.call("sessions.delete", { session: id });
    }
  }

  const reading: MenuItem[] = [
    { label: "Open in a Tab", run: () => shell.openTab(id) },
    "separator",
    ...FORMATS.map(([format, name, extension]) => ({
      label: `Export as ${name}`,
      run: () => download(format, extension),
    })),
  ];
  if (session.visibility === "plugin") return reading;
  return [
    ...reading,
    "separator",
    { label: "Rename…", run: rename },
    {
      label: archived ? "Unarchive" : "Archive",
      run: () => connection.call("sessions.update", { session: id, archived: !archived }),
    },
    { label: "Delete…", run: erase },
  ];
}
