// What no plugin can take away: approvals, plugin management, and the way back to the default UI.

import { type ComponentChildren, createContext } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useAction } from "../client/hooks";
import { useUncovered } from "../themes/sheets";
import { STRICTLY } from "../themes/visibility";
import { Button } from "../ui/Button";
import { ErrorState } from "../ui/states";
import { Native, Target, useSkin } from "./skin";
import type { Actions, Snapshot } from "./targets";

/** True inside a target that a plugin covers. The host then draws approvals outside of it. */
export const ApprovalsLifted = createContext(false);

interface Props<T extends "settings" | "catalog"> {
  snapshot: () => Snapshot<T>;
  actions?: Actions<T>;
  children: ComponentChildren;
}

/** While a plugin covers the settings, a bar above them leads to the host's own. */
export function SettingsSurface({ children, ...offer }: Props<"settings">) {
  const skin = useSkin();
  const [native, setNative] = useState(false);
  const covered = skin.covers("settings");
  return (
    <>
      {covered && <RecoveryBar native={native} toggle={() => setNative(!native)} />}
      {covered && native ? <Native>{children}</Native> : skin.draw("settings", children, offer)}
    </>
  );
}

function RecoveryBar({ native, toggle }: { native: boolean; toggle: () => void }) {
  const { workbench } = useSkin();
  const restoring = useAction();
  const restore = () => restoring.run(async () => workbench?.restoreDefaultUi());
  return (
    <div ref={useUncovered<HTMLDivElement>()} class="wuu-recovery" data-wuu-component="recovery">
      <span class="wuu-label">A plugin changes this page.</span>
      <Button aria-pressed={native} onClick={toggle}>
        Show wuu's own settings
      </Button>
      <Button onClick={restore}>Restore default UI</Button>
      <ErrorState error={restoring.error} />
    </div>
  );
}

/** Plugins are managed in the catalog, so if a contribution leaves it out, it follows below. */
export function CatalogSurface({ children, ...offer }: Props<"catalog">) {
  const [shown, setShown] = useState(false);
  const covered = useSkin().covers("catalog");
  return (
    <>
      <Target name="catalog" {...offer}>
        {covered ? <Watched onShown={setShown}>{children}</Watched> : <Kept>{children}</Kept>}
      </Target>
      {covered && !shown && <Kept>{children}</Kept>}
    </>
  );
}

/** No plugin's CSS applies for as long as it would hide this. */
export function Kept({ children }: { children: ComponentChildren }) {
  return (
    <div ref={useUncovered<HTMLDivElement>()} class="wuu-stack" data-wuu-component="essential">
      {children}
    </div>
  );
}

function Watched(props: { onShown: (shown: boolean) => void; children: ComponentChildren }) {
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const watched = element.current;
    if (!watched) return;
    const look = () => props.onShown(watched.checkVisibility(STRICTLY));
    const observer = new ResizeObserver(look);
    observer.observe(watched);
    look();
    return () => {
      observer.disconnect();
      props.onShown(false);
    };
  }, []);
  return (
    <div ref={element}>
      <Kept>{props.children}</Kept>
    </div>
  );
}
