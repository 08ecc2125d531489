import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Icon } from "./Icon";

interface Props {
  summary: ComponentChildren;
  /** Whether it is open, until a person says otherwise. */
  open?: boolean;
  children: ComponentChildren;
}

/** A row that expands. What it holds is not in the page until then. */
export function Fold({ summary, open = false, children }: Props) {
  const [chosen, choose] = useState<boolean | null>(null);
  const expanded = chosen ?? open;
  return (
    <div class="wuu-fold">
      <button type="button" aria-expanded={expanded} onClick={() => choose(!expanded)}>
        <Icon name="chevron" />
        {summary}
      </button>
      {expanded && <div class="wuu-fold-body">{children}</div>}
    </div>
  );
}
