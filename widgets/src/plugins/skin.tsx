// How the host's components let plugins in: Slots, Presenters and Surfaces are all a `Target`.

import { type ComponentChildren, createContext } from "preact";
import { useContext, useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { SlotTarget } from "../generated/contract";
import type { Session } from "../generated/wire";
import { usePlatform } from "../platform";
import { Contributed } from "./Contributed";
import { frozen } from "./frozen";
import { type ContributionProps, type Placed, Placements } from "./placements";
import { type Actions, SNAPSHOT_VERSION, type Snapshot, type TargetName } from "./targets";
import type { Workbench } from "./workbench";
import { unlessShown, workbenchesOf } from "./workbenches";

interface Offer<T extends TargetName> {
  /** It is called only if a plugin draws there. */
  snapshot: () => Snapshot<T>;
  actions?: Actions<T>;
  /** The capability of a tool, or the kind of an item. */
  keyed?: string;
}

/** What one workspace's plugins do to the host's UI at one moment. */
export class Skin {
  constructor(
    readonly workbench: Workbench | null,
    private readonly placements = new Placements([], {}),
  ) {}

  /** Whether a plugin draws at this target. Code that runs for every chunk asks this first. */
  has(target: TargetName, keyed?: string): boolean {
    return this.placements.at(target, keyed).length > 0;
  }

  /** Whether a plugin decides what becomes of the native UI at this target. */
  covers(target: TargetName): boolean {
    return this.placements.at(target).some(({ mode }) => mode !== "append");
  }

  /** Where no plugin draws, this is `native` itself. */
  draw<T extends TargetName>(target: T, native: ComponentChildren, offer: Offer<T>) {
    const { workbench } = this;
    const placed = this.placements.at(target, offer.keyed);
    if (!workbench || placed.length === 0) return native;

    const snapshot = frozen({ version: SNAPSHOT_VERSION, ...offer.snapshot() });
    const allowed = Object.entries(offer.actions ?? {}).filter(([, action]) => action);
    const actions = Object.freeze(Object.fromEntries(allowed)) as ContributionProps["actions"];
    const shared = { workbench, snapshot, actions };
    const inMode = (wanted: string) => placed.filter(({ mode }) => mode === wanted);
    const around = (fallback: ComponentChildren, each: Placed) => (
      <Contributed key={each.identity} {...shared} placed={each} fallback={fallback} />
    );
    return (
      <>
        {[...inMode("replace"), ...inMode("wrap")].reduce(around, native)}
        {inMode("append").map((each) => around(null, each))}
      </>
    );
  }
}

const SkinContext = createContext(new Skin(null));

export const useSkin = () => useContext(SkinContext);

/** The plugins of the workspace that is shown here, or null until they are known. */
export const useWorkbench = () => useSkin().workbench;

type TargetProps<T extends TargetName> = Offer<T> & { name: T; children?: ComponentChildren };

/** A place for plugins. Its children are the native UI. */
export function Target<T extends TargetName>({ name, children, ...offer }: TargetProps<T>) {
  return <>{useSkin().draw(name, children, offer)}</>;
}

/** A slot that is a block of its own, and takes no room while it is empty. */
export function Slot<T extends SlotTarget>({ name, ...offer }: Offer<T> & { name: T }) {
  const filling = useSkin().draw(name, null, offer);
  if (!filling) return null;
  return (
    <div class="wuu-slot" data-wuu-component="slot" data-wuu-variant={name}>
      {filling}
    </div>
  );
}

interface Parent {
  children: ComponentChildren;
}

export function InCurrentWorkspace({ children }: Parent) {
  const workbench = workbenchesOf(usePlatform()).current.value;
  return <WithPlugins workbench={workbench}>{children}</WithPlugins>;
}

interface InWorkspaceProps extends Parent {
  /** While it is null, the workspace stays what it was. */
  path: string | null;
  session?: Session | null;
}

export function InWorkspace({ path, session, children }: InWorkspaceProps) {
  const workbenches = workbenchesOf(usePlatform());
  const [held, setHeld] = useState<{ workbench: Workbench; release: () => void } | null>(null);

  // The workbench that was held is let go only once the next one is ready.
  useLayoutEffect(() => held?.release, [held]);
  useLayoutEffect(() => {
    if (path === null) return;
    const holding = new AbortController();
    let arrived = false;
    workbenches.hold(path, holding.signal).then((workbench) => {
      arrived = true;
      setHeld({ workbench, release: () => holding.abort() });
    }, unlessShown);
    return () => arrived || holding.abort();
  }, [path]);

  const workbench = workbenches.find(path) ?? held?.workbench ?? null;
  useLayoutEffect(() => {
    if (session) return workbench?.show(session);
  }, [workbench, session?.id]);
  return <WithPlugins workbench={workbench}>{children}</WithPlugins>;
}

/** No plugin draws inside this. Their Views still can be mounted. */
export function Native({ children }: Parent) {
  const workbench = useWorkbench();
  const skin = useMemo(() => new Skin(workbench), [workbench]);
  return <SkinContext.Provider value={skin}>{children}</SkinContext.Provider>;
}

function WithPlugins({ workbench, children }: Parent & { workbench: Workbench | null }) {
  const placements = workbench?.placements.value;
  const skin = useMemo(() => new Skin(workbench, placements), [workbench, placements]);
  useLayoutEffect(() => {
    for (const [plugin, why] of placements?.misplaced ?? []) workbench?.report(plugin, why);
  }, [skin]);
  return <SkinContext.Provider value={skin}>{children}</SkinContext.Provider>;
}
