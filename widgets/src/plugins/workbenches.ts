// The workspaces that this page shows. Each runs its plugins for as long as something holds it.

import { computed, signal } from "@preact/signals";
import { type Connection, isError } from "../client/connection";
import type { Platform } from "../platform";
import { keepDressed } from "../themes/dressing";
import { rehearse } from "./activation";
import { Workbench } from "./workbench";

const forever = new AbortController().signal;

export class Workbenches {
  /** The workspace of the panel that was used last, or else that of the server's root. */
  readonly current = signal<Workbench | null>(null);

  private readonly holders = signal<ReadonlyMap<Workbench, number>>(new Map());
  private led = "";
  private leading = new AbortController();
  /** Counted, because one may come while its workspace is still being described. */
  private changes = 0;
  private watching?: Promise<unknown>;

  readonly all = computed(() => [...this.holders.value.keys()]);

  constructor(private readonly platform: Platform) {
    const { connection } = platform;
    connection.on("client.plugins_changed", ({ workspace }) => this.refresh(workspace), forever);
    connection.serve("page.rehearse", (upgrade) => {
      const workbench = this.find(upgrade.workspace);
      return workbench && !workbench.appearance.peek().default_ui
        ? rehearse(workbench, upgrade)
        : "";
    });
    connection.onOpen(() => {
      this.watching = connection.call("plugins.watch", {}).catch(unlessShown);
      for (const { root } of this.all.peek()) this.refresh(root);
      if (!this.current.peek()) this.lead(this.led);
    }, forever);
    keepDressed(this);
  }

  find(root: string | null): Workbench | undefined {
    return this.all.peek().find((each) => each.root === root);
  }

  /** The workbench of a path's workspace, which stays open until `released`. */
  async hold(path: string, released: AbortSignal): Promise<Workbench> {
    let workbench = this.find(path);
    const changes = this.changes;
    if (!workbench) {
      await this.watching;
      const described = await this.platform.connection.deliver("ui.describe", {
        path,
        rehearses: true,
      });
      released.throwIfAborted();
      workbench = this.find(described.root) ?? new Workbench(this.platform, described);
    }
    const held = workbench;
    this.count(held, 1);
    released.addEventListener("abort", () => this.count(held, -1));
    if (changes !== this.changes) held.refresh().catch(unlessShown);
    await held.ready;
    released.throwIfAborted();
    return held;
  }

  /** Makes a path's workspace the current one. */
  async lead(path: string): Promise<void> {
    if (path === this.led && this.current.peek()) return;
    this.led = path;
    const before = this.leading;
    const leading = new AbortController();
    this.leading = leading;
    leading.signal.addEventListener("abort", () => before.abort());
    try {
      const workbench = await this.hold(path, leading.signal);
      if (this.leading !== leading) return;
      this.current.value = workbench;
      before.abort();
    } catch (error) {
      unlessShown(error);
    }
  }

  /** The current workbench, as soon as there is one. */
  async opened(): Promise<Workbench> {
    return this.current.peek() ?? this.hold("", forever);
  }

  private refresh(root: string): void {
    this.changes++;
    this.find(root)?.refresh().catch(unlessShown);
  }

  private count(workbench: Workbench, change: number): void {
    const holders = new Map(this.holders.peek());
    const count = (holders.get(workbench) ?? 0) + change;
    if (count > 0) holders.set(workbench, count);
    else holders.delete(workbench);
    this.holders.value = holders;
    if (count === 0) workbench.close();
  }
}

/** The native UI works without plugins, and itself shows why the host cannot be reached. */
export function unlessShown(error: unknown): void {
  const expected = isError(error, "Disconnected") || (error as Error).name === "AbortError";
  if (!expected) console.warn("wuu: the plugins' UI is not up to date.", error);
}

const ofConnections = new WeakMap<Connection, Workbenches>();

export function workbenchesOf(platform: Platform): Workbenches {
  const found = ofConnections.get(platform.connection) ?? new Workbenches(platform);
  ofConnections.set(platform.connection, found);
  return found;
}
