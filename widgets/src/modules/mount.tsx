// Draws a component as one view of an anywidget module.

import { type ComponentChild, render } from "preact";
import { type Platform, PlatformContext } from "../platform";
import { InCurrentWorkspace } from "../plugins/skin";
import { installStyles } from "../styles";

export function mount(el: HTMLElement, platform: Platform, view: ComponentChild): () => void {
  installStyles();
  el.classList.add("wuu");
  el.addEventListener("focusin", keepKeys);
  render(
    <PlatformContext.Provider value={platform}>
      <InCurrentWorkspace>{view}</InCurrentWorkspace>
    </PlatformContext.Provider>,
    el,
  );
  return () => render(null, el);
}

/**
 * A notebook's shortcuts match whatever has the focus, before JupyterLab asks its ancestors. So
 * "x" in a drop-down would cut the cell, unless the control itself opts out.
 */
function keepKeys({ target }: FocusEvent): void {
  const name = "data-lm-suppress-shortcuts";
  if (target instanceof Element && target.closest(`[${name}]`)) target.setAttribute(name, "");
}
