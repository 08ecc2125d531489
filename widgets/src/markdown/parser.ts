// Markdown with TeX and without HTML, split into top-level blocks.

import MarkdownIt, { type StateBlock, type StateInline, type Token } from "markdown-it";

export interface Block {
  /** The line of the text at which it starts. */
  line: number;
  tokens: Token[];
}

const parser = new MarkdownIt({ html: false, linkify: true });
// Only addresses with a scheme become links: `df.id` and `setup.py` are not web sites.
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
parser.inline.ruler.before("escape", "math", inlineMath);
parser.block.ruler.before("fence", "math", blockMath, { alt: ["paragraph"] });

export function parseBlocks(text: string): Block[] {
  const blocks: Block[] = [];
  for (const token of parser.parse(text, {})) {
    const opens = token.level === 0 && token.nesting >= 0;
    if (opens) blocks.push({ line: token.map?.[0] ?? 0, tokens: [] });
    blocks.at(-1)?.tokens.push(token);
  }
  return blocks;
}

// As in Pandoc, `$` hugs its formula and no digit follows it, so "$5 and $10" stays money.
const INLINE_MATH =
  /\$\$([^$]{1,4000})\$\$|\\\[(.{1,4000}?)\\\]|\\\((.{1,1000}?)\\\)|\$(?!\s)([^$\n`]{1,1000})(?<!\s)\$(?!\d)/sy;

function inlineMath(state: StateInline, silent: boolean): boolean {
  INLINE_MATH.lastIndex = state.pos;
  const match = INLINE_MATH.exec(state.src);
  if (!match || INLINE_MATH.lastIndex > state.posMax) return false;
  if (!silent) {
    const display = match[1] ?? match[2];
    const token = state.push(display ? "math_display" : "math_inline", "", 0);
    token.content = display ?? match[3] ?? match[4] ?? "";
  }
  state.pos += match[0].length;
  return true;
}

/** Display math on lines of its own, which may look like lists or headings. */
function blockMath(state: StateBlock, first: number, end: number, silent: boolean): boolean {
  const line = (n: number) => state.src.slice(state.bMarks[n], state.eMarks[n]).trim();
  const opener = line(first);
  if (opener !== "$$" && opener !== "\\[") return false;
  let last = first + 1;
  while (last < end && line(last) !== (opener === "$$" ? "$$" : "\\]")) last++;
  if (last === end) return false;
  if (!silent) {
    const token = state.push("math_display", "", 0);
    token.content = state.getLines(first + 1, last, state.blkIndent, false);
    token.map = [first, last + 1];
    state.line = last + 1;
  }
  return true;
}
