// The plugins of one workspace as this page runs them: the one registry of their contributions.

import { batch, computed, signal } from "@preact/signals";
import { isError } from "../client/connection";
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

/** The version of a plugin that was last tried. It has `starting` until that has ended. */
interface Attempt {
  version: string;
  starting?: Generation;
  ended?: Promise<void>;
}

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
  private readonly attempts = new Map<string, Attempt>();
  private readonly reported = new Set<string>();
  private readonly closer = new AbortController();
  private asked = 0;
  private answered = 0;
  private dressing: { theme?: OfferedTheme; ended?: Promise<void> } = {};
  private applied: Promise<unknown>;

  readonly closed = this.closer.signal;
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
    this.applied = this.apply(described);
    this.ready = Promise.race([this.applied, patience]);
  }

  /** Catches up with the host. */
  async refresh(): Promise<void> {
    const number = ++this.asked;
    const described = await this.platform.connection.call("ui.describe", {
      path: this.root,
      rehearses: true,
    });
    if (number > this.answered && !this.closed.aborted) {
      this.answered = number;
      this.described = described;
      this.applied = this.apply(described);
    }
    await this.applied;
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
    for (const id of this.attempts.keys()) this.drop(id);
  }

  private apply({ plugins, appearance, problem }: WorkspaceUi): Promise<unknown> {
    return batch(() => {
      if (differ(appearance, this.appearance.peek())) this.appearance.value = appearance;
      this.problem.value = problem;
      for (const id of this.attempts.keys()) if (!plugins.some((p) => p.id === id)) this.drop(id);
      const bare = (plugin: UiPlugin) => ({ ...plugin, module: null });
      const theme = plugins.flatMap(({ themes }) => themes).find((t) => t.id === appearance.theme);
      const wanted = appearance.default_ui ? plugins.map(bare) : plugins;
      return Promise.all([this.putOn(theme), ...wanted.map((plugin) => this.want(plugin))]);
    });
  }

  /** Tokens and style sheet arrive together, so that no half of a theme is ever seen. */
  private putOn(theme?: OfferedTheme): Promise<void> | undefined {
    if (differ(theme, this.dressing.theme)) {
      const sheet = theme?.css ? this.asset(theme.plugin, theme.css) : Promise.resolve("");
      const wear = (css: string) => {
        if (this.dressing.theme === theme) this.dress.value = theme ? { theme, css } : null;
      };
      // If the sheet has gone with its plugin, news of that is on its way.
      this.dressing = { theme, ended: sheet.then(wear, () => wear("")) };
    }
    return this.dressing.ended;
  }

  private want(plugin: UiPlugin): Promise<void> | undefined {
    const version = `${plugin.generation} ${plugin.module}`;
    const last = this.attempts.get(plugin.id);
    if (last?.version === version) {
      const { described } = last.starting ?? this.generations.peek().get(plugin.id) ?? {};
      if (described && differ(described.peek(), plugin)) described.value = plugin;
      return last.ended;
    }
    last?.starting?.close();
    const attempt: Attempt = { version };
    this.attempts.set(plugin.id, attempt);
    attempt.ended = this.start(plugin, attempt);
    return attempt.ended;
  }

  /** Starts the plugin's new version unseen, and swaps it in only if that works. */
  private async start(plugin: UiPlugin, attempt: Attempt): Promise<void> {
    const starting = new Generation(plugin);
    attempt.starting = starting;
    try {
      if (plugin.module) await activate(this, starting, await this.asset(plugin.id, plugin.module));
      if (!starting.closed.aborted) this.swap(plugin.id, starting);
    } catch (error) {
      if (isError(error, "Disconnected")) attempt.version = "to be tried again";
      if (!starting.closed.aborted) this.keepOld(starting, String(error));
    } finally {
      attempt.starting = undefined;
    }
  }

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
    this.attempts.get(id)?.starting?.close();
    this.attempts.delete(id);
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
    next?.admission.resolve();
  }
}

const differ = (a: unknown, b: unknown) => JSON.stringify(a) !== JSON.stringify(b);
