// Ways to say that something is loading, missing, wrong or in need of attention.

import type { ComponentChildren } from "preact";
import { usePlatform } from "../platform";
import { Icon } from "./Icon";

interface NoticeProps {
  variant: "info" | "warning" | "error";
  component?: string;
  action?: ComponentChildren;
  children: ComponentChildren;
}

export function Notice({ variant, component = "notice", action, children }: NoticeProps) {
  return (
    <div
      class="wuu-notice"
      role={variant === "error" ? "alert" : "status"}
      data-wuu-component={component}
      data-wuu-layer="notice"
      data-wuu-variant={variant}
    >
      <div>{children}</div>
      {action}
    </div>
  );
}

export function ErrorState({ error }: { error?: string | null }) {
  return error ? <Notice variant="error">{error}</Notice> : null;
}

export function LoadingState({ children }: { children: ComponentChildren }) {
  return (
    <div class="wuu-loading" role="status">
      <Icon name="spinner" />
      <span>{children}</span>
    </div>
  );
}

export function EmptyState({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="wuu-empty" data-wuu-component="empty-state">
      <h3>{title}</h3>
      {children}
    </div>
  );
}

export function ConnectionNotice() {
  if (usePlatform().connection.status.value !== "lost") return null;
  return (
    <Notice variant="warning" component="disconnected">
      No connection to wuu on the Jupyter server. Trying again…
    </Notice>
  );
}
