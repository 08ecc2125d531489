// Model text as elements. No string is ever parsed as HTML, so text cannot become markup.

import type { Token } from "markdown-it";
import { type ComponentChild, Fragment, h } from "preact";
import { useMemo, useRef } from "preact/hooks";
import { Code } from "../ui/Code";
import { Formula, Link, Picture } from "./embeds";
import { type Block, parseBlocks } from "./parser";

// More text can still merge the last block into the one before it, as "2" does when "." follows.
const OPEN_BLOCKS = 2;

export function Markdown({ text, streaming = false }: { text: string; streaming?: boolean }) {
  const settled = useRef({ text: "", nodes: [] as ComponentChild[] });

  const nodes = useMemo(() => {
    if (!streaming || !text.startsWith(settled.current.text)) {
      settled.current = { text: "", nodes: [] };
    }
    const before = settled.current;
    const tail = text.slice(before.text.length);
    const blocks = parseBlocks(tail);
    const drawn = blocks.map((block, i) => drawBlock(block, streaming && i === blocks.length - 1));
    const firstOpen = blocks.at(-OPEN_BLOCKS);
    if (streaming && firstOpen && blocks.length > OPEN_BLOCKS) {
      // Preact skips a node that it has seen before, so settled blocks cost nothing from now on.
      settled.current = {
        text: before.text + tail.split(/(?<=\n|\r(?!\n))/, firstOpen.line).join(""),
        nodes: [...before.nodes, ...drawn.slice(0, -OPEN_BLOCKS)],
      };
    }
    return [...before.nodes, ...drawn];
  }, [text, streaming]);

  return <div class="wuu-markdown">{nodes}</div>;
}

function drawBlock({ tokens }: Block, growing: boolean): ComponentChild {
  return h(Fragment, null, ...draw(tokens, growing));
}

function draw(tokens: readonly Token[], growing: boolean): ComponentChild[] {
  const open: { token: Token; siblings: ComponentChild[] }[] = [];
  let children: ComponentChild[] = [];
  for (const token of tokens) {
    if (token.hidden) continue;
    if (token.nesting === 1) {
      open.push({ token, siblings: children });
      children = [];
    } else if (token.nesting === 0) {
      children.push(leaf(token, growing));
    } else {
      const parent = open.pop();
      parent?.siblings.push(container(parent.token, children));
      children = parent?.siblings ?? children;
    }
  }
  return children;
}

function container(token: Token, children: ComponentChild[]): ComponentChild {
  const attribute = (name: string) => token.attrGet(name)?.toString();
  if (token.tag === "a") return <Link href={attribute("href") ?? ""}>{children}</Link>;
  // The parser alone writes these two: a list's first number, and a column's alignment.
  const element = h(token.tag, { start: attribute("start"), style: attribute("style") }, children);
  if (token.tag !== "table") return element;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it.
    <div class="wuu-table" tabIndex={0}>
      {element}
    </div>
  );
}

function leaf(token: Token, growing: boolean): ComponentChild {
  switch (token.type) {
    case "inline":
      return draw(token.children ?? [], growing);
    case "softbreak":
      return "\n";
    case "hardbreak":
    case "hr":
      return h(token.tag, null);
    case "code_inline":
      return <code>{token.content}</code>;
    case "fence":
    case "code_block": {
      const language = growing ? "" : token.info.trim().split(/\s/)[0];
      return (
        <Code
          text={token.content.replace(/\n$/, "")}
          language={language}
          copyable
          insertable={!growing}
        />
      );
    }
    case "math_inline":
    case "math_display":
      return <Formula tex={token.content} display={token.type === "math_display"} />;
    case "image":
      return <Picture source={token.attrGet("src")?.toString() ?? ""} label={token.content} />;
    default:
      return token.content;
  }
}
