// What the page around a module offers it. JupyterLab offers everything; other pages, a connection.

import type { ReadonlySignal } from "@preact/signals";
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Connection } from "./client/connection";

/** A run of highlighted code. `kind` names a `--wuu-syntax-*` token. */
export interface Span {
  text: string;
  kind?: string;
}

export interface ViewRequest {
  /** The root of the plugin's workspace. */
  root: string;
  plugin: string;
  view: string;
  context?: unknown;
}

export interface Platform {
  connection: Connection;
  highlight?: (code: string, language: string) => Promise<Span[]>;
  /** Replaces the delimited TeX in an attached element with typeset math. */
  typeset?: (element: HTMLElement) => void;
  /** `path` is relative to the server's root. */
  showFile?: (path: string, how: "open" | "reveal") => unknown;
  openView?: (request: ViewRequest) => Promise<void>;
  showSession?: (session: string) => void;
  copy?: (text: string) => void;
  /** What adds this code to the notebook in front as a cell, if it can be one. */
  inserter?: (code: string, language: string) => (() => void) | undefined;
}

/** People count cells from 1. */
export interface CellSummary {
  id: string;
  number: number;
  source: string;
}

/** The selected cells, or else the active one with the text that is selected in it. */
export interface Selection {
  cells: Omit<CellSummary, "source">[];
  text: string;
}

export type MenuItem = { label: string; run: () => unknown; checked?: boolean } | "separator";

/** The menus, dialogs and documents of the application that holds a panel. */
export interface Shell {
  /** The path of the notebook in front, relative to the server's root. */
  notebook: ReadonlySignal<string | null>;
  selection: ReadonlySignal<Selection | null>;
  cells(): CellSummary[];
  folder(): string;
  openTab(session: string | null): void;
  openSettings(page?: string): void;
  /** An error that an item throws is shown to the user. */
  menu(anchor: HTMLElement, items: MenuItem[]): void;
  confirm(title: string, body: string, verb: string): Promise<boolean>;
  askText(title: string, label: string, text: string): Promise<string | null>;
  askItem(title: string, items: readonly string[]): Promise<string | null>;
}

export const PlatformContext = createContext<Platform | null>(null);
export const ShellContext = createContext<Shell | null>(null);

export const usePlatform = () => provided(useContext(PlatformContext));
export const useShell = () => provided(useContext(ShellContext));

function provided<T>(value: T | null): T {
  if (value === null) throw new Error("This component must be drawn inside a wuu module.");
  return value;
}
