// Things to read. No string that is given here is ever parsed as HTML.

import { useEffect, useState } from "preact/hooks";
import { Markdown as NativeMarkdown } from "../markdown/Markdown";
import { usePlatform } from "../platform";
import { Code as NativeCode } from "../ui/Code";
import { iconPath } from "./icons";
import { type Parent, part } from "./layout";

type Tone = "muted" | "info" | "success" | "warning" | "danger";

export function Text(props: Parent & { variant?: "muted" | "strong" | "small" | "done" }) {
  return (
    <span {...part("text")} data-wuu-variant={props.variant}>
      {props.children}
    </span>
  );
}

export function Badge({ tone = "muted", children }: Parent & { tone?: Tone }) {
  return (
    <span {...part("badge")} data-wuu-variant={tone}>
      {children}
    </span>
  );
}

/** With no `label`, screen readers skip it. */
export function Icon({ name, label }: { name: string; label?: string }) {
  return (
    <svg
      class="wuu-icon"
      data-wuu-variant={name}
      viewBox="0 0 16 16"
      role="img"
      aria-label={label}
      aria-hidden={!label}
    >
      <path d={iconPath(name)} />
    </svg>
  );
}

export function Markdown({ text }: { text: string }) {
  return (
    <div {...part("markdown")}>
      <NativeMarkdown text={text} />
    </div>
  );
}

export function Code({ text, language }: { text: string; language?: string }) {
  return <NativeCode text={text} language={language} copyable />;
}

export function Progress(props: { label: string; value: number; max?: number }) {
  const { label, value, max = 1 } = props;
  return <progress {...part("progress")} aria-label={label} value={value} max={max} />;
}

/** Where the page cannot show a session, this is plain text. */
export function SessionLink({ session, children }: Parent & { session: string }) {
  const { showSession } = usePlatform();
  if (!showSession) return <Text>{children}</Text>;
  return (
    <button type="button" {...part("session-link")} onClick={() => showSession(session)}>
      {children}
    </button>
  );
}

/** The time from `since` to `until`, or else to now. Both are in seconds since 1970. */
export function LiveDuration({ since, until }: { since: number; until?: number }) {
  const [, tick] = useState(0);
  useEffect(() => {
    if (until !== undefined) return;
    const timer = setInterval(() => tick(Date.now()), 1000);
    return () => clearInterval(timer);
  }, [until]);
  const seconds = Math.max(0, Math.floor((until ?? Date.now() / 1000) - since));
  return (
    <time {...part("live-duration")} dateTime={`PT${seconds}S`}>
      {spell(seconds)}
    </time>
  );
}

function spell(seconds: number): string {
  const [minutes, hours] = [Math.floor(seconds / 60), Math.floor(seconds / 3600)];
  if (hours >= 24) return `${Math.floor(hours / 24)}d ${hours % 24}h`;
  if (hours > 0) return `${hours}h ${minutes % 60}m`;
  return minutes > 0 ? `${minutes}m ${seconds % 60}s` : `${seconds}s`;
}
