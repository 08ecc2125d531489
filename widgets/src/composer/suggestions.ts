// What the menu offers for the word at the caret: commands after `/`, and context after `@`.

import { useEffect, useState } from "preact/hooks";
import { useQuery } from "../client/hooks";
import { usePlatform, useShell } from "../platform";
import type { IconName } from "../ui/Icon";
import type { useCommands } from "./commands";
import type { Destination } from "./destination";
import { cellItem, type Item } from "./items";

export interface Word {
  sign: "/" | "@";
  start: number;
  query: string;
}

export interface Suggestion {
  key: string;
  icon?: IconName;
  label: string;
  detail: string;
  /** It takes the word's place. */
  text: string;
  item?: Item;
}

export interface Suggestions {
  options: Suggestion[];
  /** Why there may be more than is shown. */
  note: string;
}

type Variable = { name: string; type: string; summary: string };

const EACH_KIND = 6;
const TYPING_MS = 80;

/** A name with spaces is written as `@"my data.csv"`. */
export function wordAt(text: string, caret: number): Word | null {
  const before = text.slice(0, caret);
  if (/^\/[\w:-]*$/.test(before)) return { sign: "/", start: 0, query: before.slice(1) };
  const match = /(?<=^|[\s(])@(?:"([^"\n]*)|([^\s"@]*))$/.exec(before);
  return match && { sign: "@", start: match.index, query: match[1] ?? match[2] ?? "" };
}

export function useSuggestions(
  word: Word | null,
  to: Destination,
  commands: ReturnType<typeof useCommands>,
): Suggestions {
  const slash = word?.sign === "/";
  const listed = useQuery(async () => (slash ? commands.all() : undefined), [slash, to.path]);
  const mentions = useMentions(word?.sign === "@" ? word.query : null, to);
  if (!slash) return mentions;
  const options = ranked(listed.data ?? commands.own, word.query, ({ name }) => name).map(
    ({ name, description }) => ({
      key: name,
      label: `/${name}`,
      detail: description,
      text: `/${name} `,
    }),
  );
  return { options, note: listed.error ?? "" };
}

function useMentions(query: string | null, { notebook, folder }: Destination): Suggestions {
  const { connection } = usePlatform();
  const shell = useShell();
  const open = query !== null;
  const settled = useSettled(query);
  const ask = <T>(service: string, name: string, path: string, params: Record<string, string>) =>
    connection.call("registry.call", { service, name, path, params }) as Promise<T[]>;

  const variables = useQuery(async () => {
    if (!open) return undefined;
    return notebook ? ask<Variable>("notebook.context", "variables", notebook, { notebook }) : [];
  }, [open, notebook]);
  const files = useQuery(async () => {
    if (settled === null || !folder) return undefined;
    const paths = await ask<string>("files.context", "find", folder, { folder, query: settled });
    return { query: settled, paths };
  }, [settled, folder]);
  if (!open) return { options: [], note: "" };

  const options: Suggestion[] = [];
  const limit = query.includes("/") ? undefined : EACH_KIND;
  if (notebook) {
    for (const each of ranked(variables.data ?? [], query, ({ name }) => name).slice(0, limit)) {
      const item: Item = { kind: "variable", label: each.name, notebook };
      options.push(mention(item, "variable", each.name, each.summary || each.type));
    }
    const cells = notebook === shell.notebook.value && !query.includes("/") ? shell.cells() : [];
    const found = ranked(cells, query, ({ number, source }) => `cell${number} ${source}`, false);
    for (const { id, number, source } of found.slice(0, query ? limit : EACH_KIND / 2)) {
      const line = source.trim().split("\n", 1)[0]?.slice(0, 200) ?? "";
      options.push(mention(cellItem(notebook, id, number), "cell", `cell${number}`, line));
    }
  }
  // An answer to an earlier query stays only as far as it fits this one.
  const paths = files.data?.paths.filter((path) => files.data?.query === query || has(path, query));
  for (const path of paths ?? []) {
    const item: Item = { kind: "file", label: path, folder: folder ?? "" };
    const entry = mention(item, "file", path, "");
    // Choosing a folder goes on into it.
    const text = entry.text.replace(/"? $/, "");
    options.push(path.endsWith("/") ? { ...entry, icon: "folder", text, item: undefined } : entry);
  }
  // What is named so comes before what only holds the word.
  const isNamed = ({ text }: Suggestion) =>
    text.split(/[@/"]/).some((part) => fold(part).startsWith(fold(query)));
  options.sort((a, b) => Number(isNamed(b)) - Number(isNamed(a)));
  const waiting = !(variables.data || variables.error) || files.data?.query !== query;
  const quiet = options.length ? "" : waiting ? "Looking…" : "No variable, cell or file matches.";
  return { options, note: variables.error ?? files.error ?? quiet };
}

function mention(item: Item, icon: IconName, name: string, detail: string): Suggestion {
  const text = /[\s@]/.test(name) ? `@"${name}" ` : `@${name} `;
  return { key: `${item.kind} ${name}`, icon, label: item.label, detail, text, item };
}

const fold = (text: string) => text.normalize("NFC").toLowerCase();
const has = (text: string, query: string) => fold(text).includes(fold(query));

/** Those that hold the query: an exact match first, and then those that start with it. */
function ranked<T>(all: readonly T[], query: string, name: (each: T) => string, sort = true): T[] {
  const rank = (each: T) =>
    Number(name(each) !== query) + Number(!fold(name(each)).startsWith(fold(query)));
  const found = all.filter((each) => has(name(each), query));
  return sort ? found.sort((a, b) => rank(a) - rank(b)) : found;
}

/** The value once it has stopped changing. */
function useSettled<T>(value: T): T {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), TYPING_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}
