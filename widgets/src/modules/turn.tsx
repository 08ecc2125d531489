// The anywidget module that shows one turn in a cell.

import type { RenderProps } from "@anywidget/types";
import type { Platform } from "../platform";
import { CellTurn } from "../transcript/CellTurn";
import { mount } from "./mount";

export interface TurnState {
  session: string;
  turn: string;
  /** Set in the browser alone, for a host that has a plain form to show. */
  unavailable?: boolean;
}

export const turnModule = (platform: Platform) => ({
  render({ model, el }: Pick<RenderProps<TurnState>, "model" | "el">) {
    el.classList.add("wuu-cell");
    return mount(
      el,
      platform,
      <CellTurn
        session={model.get("session")}
        turn={model.get("turn")}
        onUnavailable={(unavailable) => model.set("unavailable", unavailable)}
      />,
    );
  },
});
