// Draws a component as one view of an anywidget module.

import { type ComponentChild, render } from "preact";
import { type Platform, PlatformContext } from "../platform";
import { InCurrentWorkspace } from "../plugins/skin";
import { installStyles } from "../styles";

export function mount(el: HTMLElement, platform: Platform, view: ComponentChild): () => void {
  installStyles();
  el.classList.add("wuu");
  render(
    <PlatformContext.Provider value={platform}>
      <InCurrentWorkspace>{view}</InCurrentWorkspace>
    </PlatformContext.Provider>,
    el,
  );
  return () => render(null, el);
}
