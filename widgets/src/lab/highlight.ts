// Highlights code with JupyterLab's own parsers, in the colours of the `--wuu-syntax-*` tokens.

import type { IEditorLanguageRegistry } from "@jupyterlab/codemirror";
import { highlightCode, tagHighlighter, tags } from "@lezer/highlight";
import type { Span } from "../platform";

const highlighter = tagHighlighter([
  { tag: tags.keyword, class: "keyword" },
  { tag: [tags.propertyName, tags.function(tags.variableName), tags.className], class: "function" },
  { tag: [tags.string, tags.regexp], class: "string" },
  { tag: tags.number, class: "number" },
  { tag: tags.comment, class: "comment" },
  { tag: [tags.tagName, tags.typeName], class: "tag" },
  { tag: [tags.atom, tags.bool, tags.null], class: "literal" },
  { tag: [tags.meta, tags.operator], class: "meta" },
]);

export async function highlight(
  languages: IEditorLanguageRegistry,
  code: string,
  name: string,
): Promise<Span[]> {
  const known = languages.findByName(name) ?? languages.findByExtension(name);
  const parser = known && (await languages.getLanguage(known))?.support?.language.parser;
  if (!parser) return [{ text: code }];
  const spans: Span[] = [];
  highlightCode(
    code,
    parser.parse(code),
    highlighter,
    (text, classes) => spans.push({ text, kind: classes.split(" ").at(-1) || undefined }),
    () => spans.push({ text: "\n" }),
  );
  return spans;
}
