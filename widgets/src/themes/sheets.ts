// The style sheets of plugins. One that hides something essential is off while that is shown.

import { useLayoutEffect, useRef } from "preact/hooks";
import { installStyles } from "../styles";
import { isHidden } from "./visibility";

export interface Sheet {
  plugin: string;
  css: string;
  report(problem: string): void;
}

// Long enough for a fade-in to have begun.
const SETTLING_MS = 150;

let worn: { sheet: Sheet; node: HTMLStyleElement }[] = [];
let timer: number | undefined;
const essentials = new Set<HTMLElement>();

/** Makes these the page's plugin sheets, in this order. */
export function wear(sheets: readonly Sheet[]): void {
  const same = ({ sheet }: (typeof worn)[number], at: number) => sheet.css === sheets[at]?.css;
  if (worn.length === sheets.length && worn.every(same)) return;
  installStyles();
  for (const { node } of worn) node.remove();
  worn = sheets.map((sheet) => {
    const node = document.head.appendChild(document.createElement("style"));
    node.dataset.wuuPlugin = sheet.plugin;
    // The host's own rules must not outrank a rule that is written against an anchor.
    node.textContent = sheet.css.replaceAll("[data-wuu-component", ":not(#wuu)$&");
    return { sheet, node };
  });
  checkSoon();
}

/** A ref for an element that must stay visible, and its buttons with it. */
export function useUncovered<E extends HTMLElement>() {
  const ref = useRef<E>(null);
  useLayoutEffect(() => {
    const element = ref.current;
    if (!element) return;
    // The root changes its size when its tab comes to the front.
    const observer = new ResizeObserver(checkSoon);
    for (const each of [element, element.closest(".wuu")]) each && observer.observe(each);
    essentials.add(element);
    checkSoon();
    return () => {
      observer.disconnect();
      essentials.delete(element);
      checkSoon();
    };
  }, []);
  return ref;
}

function checkSoon(): void {
  clearTimeout(timer);
  if (worn.length > 0) timer = setTimeout(check, SETTLING_MS);
}

function check(): void {
  for (const { node } of worn) if (node.disabled) node.disabled = false;
  const hidden = [...essentials]
    .filter((each) => !each.closest(".lm-mod-hidden"))
    .flatMap((each) => [each, ...each.querySelectorAll("button, pre, code")])
    .filter(isHidden);
  if (hidden.length === 0) return;

  // A conversation is shorter without a sheet, and must not take that for scrolling up.
  const scrolled = [...document.querySelectorAll(".wuu-scroll")].map(
    (each) => [each, each.scrollTop] as const,
  );
  for (const { node } of worn) node.disabled = true;
  const hiddenByPlugins = hidden.filter((each) => !isHidden(each));
  for (const { sheet, node } of worn) {
    node.disabled = false;
    if (!hiddenByPlugins.some(isHidden)) continue;
    node.disabled = true;
    sheet.report("Its CSS hides an approval or a recovery control, so it is off while one shows.");
  }
  for (const [each, top] of scrolled) each.scrollTop = top;
}
