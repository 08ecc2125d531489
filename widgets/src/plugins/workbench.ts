// The plugins of one workspace as this page runs them: the one registry of their contributions.

import { batch, computed, signal } from "@preact/signals";
import type {
  Appearance,
  ChooseAppearance,
  OfferedTheme,
  Session,
  UiPlugin,
  WorkspaceUi,
} from "../generated/wire";
import type { Platform } from "../platform";
import { activate } from "./activation";
import { type ActivePlugin, Generation } from "./generation";
import { translate } from "./locales";
import { Placements } from "./placements";

/** A plugin's module that is slower than this no longer holds up the first drawing. */
const PATIENCE_MS = 1000;

export class Workbench {
  readonly root: string;
  readonly appearance = signal<Appearance>({});
  /** Why the user's choices could not be read, or "". */
  readonly problem = signal("");
  /** The sessions of this workspace that are on screen, once for each view of them. */
  readonly showing: Session[] = [];
  /** The chosen theme with its style sheet, while its plugin is active. */
  readonly dress = signal<{ theme: OfferedTheme; css: string } | null>(null);
  readonly ready: Promise<unknown>;

  private readonly generations = signal<ReadonlyMap<string, Generation>>(new Map());
  /** For each plugin, the version that was last tried, and its generation while it starts. */
  private readonly tried = new Map<string, { version: string; starting?: Generation }>();
  private readonly reported = new Set<string>();
  private readonly closer = new AbortController();
  readonly closed = this.closer.signal;
  private asked = 0;
  private answered = 0;
  private dressed = 0;

  /** In the order of their ids. */
  readonly plugins = computed<readonly ActivePlugin[]>(() =>
    [...this.generations.value.values()]
      .map((generation) => generation.active)
      .sort((a, b) => (a.id < b.id ? -1 : 1)),
  );
  readonly themes = computed(() => this.plugins.value.flatMap(({ themes }) => themes));
  readonly placements = computed(() => {
    const { default_ui, picks = {} } = this.appearance.value;
    return new Placements(default_ui ? [] : this.plugins.value, picks);
  });

  constructor(
    readonly platform: Platform,
    private described: WorkspaceUi,
  ) {
    this.root = described.root;
    const patience = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
    this.ready = Promise.race([this.apply(described), patience]);
  }

  /** Catches up with the host. */
  async refresh(): Promise<void> {
    const number = ++this.asked;
    const described = await this.platform.connection.call("ui.describe", {
      path: this.root,
      rehearses: true,
    });
    if (number < this.answered || this.closed.aborted) return;
    this.answered = number;
    this.described = described;
    await this.apply(described);
  }

  /** Saves a choice of the user's. It is in force when the promise settles. */
  async choose(change: Omit<ChooseAppearance, "path">): Promise<void> {
    await this.platform.connection.deliver("ui.choose", { ...change, path: this.root });
    await this.refresh();
  }

  /** It takes effect here at once, even for a user who cannot save it. */
  restoreDefaultUi(): Promise<void> {
    this.apply({ ...this.described, appearance: { default_ui: true } });
    return this.choose({ theme: "", default_ui: true });
  }

  asset(plugin: string, hash: string): Promise<string> {
    return this.platform.connection.deliver("ui.asset", { plugin, hash, path: this.root });
  }

  /** Notes that a session is on screen, until the returned function is called. */
  show(session: Session): () => void {
    this.showing.push(session);
    return () => this.showing.splice(this.showing.indexOf(session), 1);
  }

  /** An absolute path as the server names it, or null if it lies outside the server's root. */
  servedPath(path: string): string | null {
    const root = this.described.server_root.replace(/\/?$/, "/");
    const posix = path.replaceAll("\\", "/");
    return posix.startsWith(root) ? posix.slice(root.length) : null;
  }

  translate(plugin: string, text: string): string {
    return translate(this.plugins.value, plugin, text);
  }

  /** Adds to a plugin's diagnostics, once for each of its generations. */
  report(plugin: string, message: string): void {
    const generation = this.generations.peek().get(plugin)?.described.peek().generation;
    const key = JSON.stringify([plugin, generation, message]);
    if (generation === undefined || this.reported.has(key)) return;
    this.reported.add(key);
    console.warn(`wuu: plugin "${plugin}": ${message}`);
    const report = { plugin, generation, message, path: this.root };
    // The console has it, should the user only be allowed to read or the plugin be gone.
    this.platform.connection.deliver("ui.report", report).catch(() => {});
  }

  close(): void {
    this.closer.abort();
    for (const id of this.tried.keys()) this.drop(id);
  }

  private apply({ plugins, appearance, problem }: WorkspaceUi): Promise<unknown> {
    return batch(() => {
      if (differ(appearance, this.appearance.peek())) this.appearance.value = appearance;
      this.problem.value = problem;
      for (const id of this.tried.keys()) if (!plugins.some((p) => p.id === id)) this.drop(id);
      const bare = (plugin: UiPlugin) => ({ ...plugin, module: null });
      const theme = plugins.flatMap(({ themes }) => themes).find((t) => t.id === appearance.theme);
      const wanted = appearance.default_ui ? plugins.map(bare) : plugins;
      return Promise.all([this.putOn(theme), ...wanted.map(this.want)]);
    });
  }

  /** Tokens and style sheet arrive together, so that no half of a theme is ever seen. */
  private async putOn(theme?: OfferedTheme): Promise<void> {
    const number = ++this.dressed;
    if (!differ(theme, this.dress.peek()?.theme)) return;
    const css = theme?.css ? await this.asset(theme.plugin, theme.css) : "";
    if (number === this.dressed) this.dress.value = theme ? { theme, css } : null;
  }

  /** Starts the plugin's new version unseen, and swaps it in only if that works. */
  private readonly want = async (plugin: UiPlugin): Promise<void> => {
    const version = `${plugin.generation} ${plugin.module}`;
    const last = this.tried.get(plugin.id);
    if (last?.version === version) {
      const { described } = last.starting ?? this.generations.peek().get(plugin.id) ?? {};
      if (described && differ(described.peek(), plugin)) described.value = plugin;
      return;
    }
    last?.starting?.close();
    const starting = new Generation(plugin);
    this.tried.set(plugin.id, { version, starting });
    let failure: string | undefined;
    try {
      if (plugin.module) await activate(this, starting, await this.asset(plugin.id, plugin.module));
    } catch (error) {
      failure = String(error);
    }
    if (starting.closed.aborted) return;
    this.tried.set(plugin.id, { version });
    if (failure === undefined) this.swap(plugin.id, starting);
    else this.keepOld(starting, failure);
  };

  /** The runtime has moved on, so the UI that stays must talk to the new one. */
  private keepOld(failed: Generation, failure: string): void {
    const plugin = failed.described.peek();
    const old = this.generations.peek().get(plugin.id);
    failed.close();
    if (old) old.described.value = plugin;
    else this.swap(plugin.id, new Generation(plugin));
    const outcome = old ? ", so open pages keep the earlier one" : "";
    this.report(plugin.id, `Its UI did not start${outcome}. ${failure}`);
  }

  private drop(id: string): void {
    this.tried.get(id)?.starting?.close();
    this.tried.delete(id);
    this.swap(id, null);
  }

  private swap(id: string, next: Generation | null): void {
    const generations = new Map(this.generations.peek());
    const old = generations.get(id);
    if (next) generations.set(id, next);
    else generations.delete(id);
    batch(() => {
      this.generations.value = generations;
      old?.close();
    });
  }
}

const differ = (a: unknown, b: unknown) => JSON.stringify(a) !== JSON.stringify(b);
