// A theme as CSS.

import { type TokenKind, type TokenName, tokens } from "../generated/contract";
import type { OfferedTheme } from "../generated/wire";
import lab from "./lab.css";
import themed from "./themed.css";

export type Mode = "light" | "dark";

/** For each kind of token, a property that takes the same values. */
const PROPERTIES: Record<TokenKind, string> = {
  color: "color",
  font: "font-family",
  length: "margin-left",
  radius: "border-radius",
  number: "flex-grow",
  line: "line-height",
  border: "border",
  shadow: "box-shadow",
  time: "transition-duration",
  easing: "transition-timing-function",
};

interface Options {
  page: Mode;
  /** Whether it reaches all of JupyterLab. */
  extend: boolean;
  report(problem: string): void;
}

export function themeCss({ palettes, name }: OfferedTheme, { page, extend, report }: Options) {
  const mode = page in palettes ? page : page === "dark" ? "light" : "dark";
  const declarations = (Object.keys(tokens) as TokenName[]).flatMap((token) => {
    const { kind, [mode]: usual } = tokens[token];
    const given = palettes[mode]?.[token];
    if (given && CSS.supports(PROPERTIES[kind], given)) return `${token}: ${given};`;
    if (given) report(`In the theme "${name}", ${token} cannot be ${given}, which is left out.`);
    // JupyterLab's colours need not suit the theme's, but its fonts and sizes do.
    return kind === "color" ? `${token}: ${usual};` : [];
  });
  const root = `:root { --wuu-scheme: ${mode}; ${declarations.join(" ")} }`;
  // The widgets in a View read JupyterLab's variables, and stand on the theme's background.
  return [root, themed, `${extend ? "body" : ".wuu-widget"} { ${lab} }`].join("\n");
}
