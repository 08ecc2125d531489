// The parts of Markdown that could reach beyond the page: links, images and TeX.

import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { usePlatform } from "../platform";
import { Button } from "../ui/Button";

function address(text: string, ...protocols: string[]): URL | null {
  const url = URL.canParse(text) ? new URL(text) : null;
  return url && protocols.includes(url.protocol) ? url : null;
}

export function Link({ href, children }: { href: string; children: ComponentChildren }) {
  const url = address(href, "http:", "https:", "mailto:");
  if (!url) return <span title={href}>{children}</span>;
  return (
    <a href={url.href} title={url.href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

/** An image's address can carry data out, so a person decides whether it is fetched. */
export function Picture({ source, label }: { source: string; label: string }) {
  const [allowed, setAllowed] = useState<string | null>(null);
  if (allowed === source || /^data:image\/(png|jpeg|gif|webp);/.test(source)) {
    return <img src={source} alt={label} referrerpolicy="no-referrer" />;
  }
  const url = address(source, "http:", "https:");
  if (!url) return <span class="wuu-muted">[Image: {label || source}]</span>;
  const allow = (event: Event) => {
    event.preventDefault(); // The image may stand inside a link.
    setAllowed(source);
  };
  return (
    <Button icon="image" title={url.href} onClick={allow}>
      Load image from {url.host}
    </Button>
  );
}

// TeX that makes links, sets styles, loads code, or defines commands for the rest of the page.
const ACTIVE_TEX =
  /\\(href|url|style|class|cssId|data|require|unicode|mmlToken|bbox|enclose|[a-z]?def|let|(re)?new[a-z]+|Newextarrow|Declare[A-Za-z]+|definecolor|setOptions|[a-z]*setup|label)(?![A-Za-z])|url\s*\(/;

export function Formula({ tex, display }: { tex: string; display: boolean }) {
  const { typeset } = usePlatform();
  const element = useRef<HTMLSpanElement>(null);
  const source = display ? `\\[${tex}\\]` : `\\(${tex}\\)`;
  useEffect(() => {
    if (!element.current) return;
    element.current.textContent = source;
    if (!ACTIVE_TEX.test(tex)) typeset?.(element.current);
  }, [source]);
  return (
    <span
      ref={element}
      class="wuu-math"
      tabIndex={display ? 0 : undefined}
      data-wuu-variant={display ? "display" : "inline"}
    />
  );
}
