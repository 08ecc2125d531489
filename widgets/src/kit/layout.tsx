// Containers. They own the spacing, so that what they hold needs no margins.

import type { ComponentChildren } from "preact";
import { Fold as NativeFold } from "../ui/Fold";

export interface Parent {
  children?: ComponentChildren;
}

interface Titled extends Parent {
  title?: ComponentChildren;
  description?: ComponentChildren;
  /** Controls beside the title. */
  actions?: ComponentChildren;
}

/** Marks an element as a part of the kit, for its styles and for themes. */
export const part = (name: string) => ({
  class: `wuu-kit-${name}`,
  "data-wuu-component": `plugin-ui-${name}`,
});

/** Preact's ids repeat from root to root, and a page has many. Plain HTTP has no `randomUUID`. */
export const uniqueId = () => `wuu-${crypto.getRandomValues(new Uint32Array(2)).join("-")}`;

function titled(name: string, Heading: "h2" | "h3" | "h4") {
  return ({ title, description, actions, children }: Titled) => (
    <div {...part(name)}>
      {(title || description || actions) && (
        <div class="wuu-kit-heading">
          <div>
            {title && <Heading>{title}</Heading>}
            {description && <p>{description}</p>}
          </div>
          {actions && <Row>{actions}</Row>}
        </div>
      )}
      {children}
    </div>
  );
}

export const Page = titled("page", "h2");
export const Panel = titled("panel", "h3");
export const Section = titled("section", "h3");
export const Card = titled("card", "h4");

export function Stack({ tight, children }: Parent & { tight?: boolean }) {
  return (
    <div {...part("stack")} data-wuu-variant={tight ? "tight" : undefined}>
      {children}
    </div>
  );
}

/** A row wraps when it is too long. With `spread`, its first child takes the spare width. */
export function Row({ spread, children }: Parent & { spread?: boolean }) {
  return (
    <div {...part("row")} data-wuu-variant={spread ? "spread" : undefined}>
      {children}
    </div>
  );
}

export function Fold({ title, open, children }: Parent & { title: string; open?: boolean }) {
  return (
    <div {...part("fold")}>
      <NativeFold summary={title} open={open}>
        <Stack>{children}</Stack>
      </NativeFold>
    </div>
  );
}
