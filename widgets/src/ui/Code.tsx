// Code and program output, as text.

import type { ComponentChild } from "preact";
import { useMemo } from "preact/hooks";
import { useQuery } from "../client/hooks";
import { type Span, usePlatform } from "../platform";
import { Button, CopyButton } from "./Button";

// Highlighting more than this would hold up the page.
const HIGHLIGHTED_CHARACTERS = 12_000;
// Long text is cut into blocks, so that the browser lays out only the one that grew.
const CHUNK = /(?:[^\n]*\n){1,60}|[^\n]+$/g;
const HIDDEN = /((?![\n\t ])[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])/u;

interface Props {
  text: string;
  language?: string;
  /** Spell out the characters that a reader could not see. */
  exact?: boolean;
  copyable?: boolean;
  /** Offer it to the notebook in front. */
  insertable?: boolean;
}

export function Code({ text, language = "", exact = false, copyable, insertable }: Props) {
  const { highlight } = usePlatform();
  const { data } = useQuery(async () => {
    const wanted = language && language !== "diff" && text.length <= HIGHLIGHTED_CHARACTERS;
    return wanted && highlight ? { text, spans: await highlight(text, language) } : undefined;
  }, [language && text, language]);

  const content = useMemo(() => {
    const write = exact ? reveal : (plain: string) => plain;
    const spans = language === "diff" ? diffLines(text) : data?.text === text && data.spans;
    if (!spans) return text.match(CHUNK)?.map((chunk) => <div>{write(chunk)}</div>);
    return spans.map((span) => <span data-wuu-syntax={span.kind}>{write(span.text)}</span>);
  }, [text, language, exact, data]);

  return (
    <div class="wuu-code" data-wuu-component="code">
      {/* The keyboard must be able to scroll it. Exact text wraps instead. */}
      <pre tabIndex={exact ? undefined : 0}>{content}</pre>
      {copyable && (
        <div class="wuu-code-actions">
          {insertable && <InsertButton text={text} language={language} />}
          <CopyButton text={text} title="Copy code" />
        </div>
      )}
    </div>
  );
}

function InsertButton({ text, language }: { text: string; language: string }) {
  const insert = usePlatform().inserter?.(text, language);
  return insert ? <Button icon="insert" title="Insert as cell" onClick={insert} /> : null;
}

export const hasHidden = (text: string) => HIDDEN.test(text);

export function reveal(text: string): ComponentChild {
  return text.split(HIDDEN).map((piece, i) => {
    if (i % 2 === 0) return piece;
    const code = piece.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
    return <mark title="A hidden character">U+{code}</mark>;
  });
}

function diffLines(text: string): Span[] {
  const kinds: Record<string, string> = { "+": "added", "-": "removed", "@": "comment" };
  const heading = /^--- .*\n\+\+\+ .*\n@@/.test(text) ? 2 : 0;
  return text
    .split(/(?<=\n)/)
    .map((line, at) => ({ text: line, kind: at < heading ? "comment" : kinds[line.charAt(0)] }));
}
