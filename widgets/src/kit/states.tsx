// The host's own states, with the kit's anchors.

import type { ComponentChildren } from "preact";
import * as native from "../ui/states";
import { type Parent, part, Stack } from "./layout";

export function EmptyState(props: Parent & { title: string; description?: string }) {
  return (
    <div {...part("empty-state")}>
      <native.EmptyState title={props.title}>
        {props.description && <p>{props.description}</p>}
        {props.children && <Stack>{props.children}</Stack>}
      </native.EmptyState>
    </div>
  );
}

export function LoadingState({ children = "Loading…" }: Parent) {
  return (
    <div {...part("loading-state")}>
      <native.LoadingState>{children}</native.LoadingState>
    </div>
  );
}

/** It draws nothing while there is no error. Its children are the ways out. */
export function ErrorState({ error, children }: Parent & { error?: string | null }) {
  if (error == null) return null;
  return (
    <native.Notice variant="error" component="plugin-ui-error-state" action={children}>
      {error}
    </native.Notice>
  );
}

interface NoticeProps extends Parent {
  tone?: "info" | "warning" | "error";
  actions?: ComponentChildren;
}

export function Notice({ tone = "info", actions, children }: NoticeProps) {
  return (
    <native.Notice variant={tone} component="plugin-ui-notice" action={actions}>
      {children}
    </native.Notice>
  );
}
