// Turns the drawing of a View into components of the kit.

import { type ComponentChild, type ComponentType, Fragment, h } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import * as kit from "../kit";
import type { Component } from "./messages";
import type { Drawing, Mount } from "./mount";

export function draw({ mount, number, tree }: Drawing, fallback: ComponentChild): ComponentChild {
  function decode(value: unknown): unknown {
    if (Array.isArray(value)) return value.map(decode);
    if (typeof value !== "object" || value === null || !("$" in value)) return value;
    if ("index" in value)
      return (...args: unknown[]) => mount.call(number, Number(value.index), args);
    return component(value as Component);
  }

  function component({ $: kind, props, children }: Component): ComponentChild {
    if (kind === "Fallback") return h(Fragment, null, fallback);
    if (kind === "Widget") {
      const model = String(props.model);
      return <WidgetView key={model} mount={mount} model={model} />;
    }
    if (!Object.hasOwn(kit, kind)) throw new Error(`The UI kit has no component ${kind}.`);
    const decoded = Object.entries(props).map(([name, value]) => [name, decode(value)]);
    const type = (kit as unknown as Record<string, ComponentType>)[kind] as ComponentType;
    return h(type, Object.fromEntries(decoded), ...(children.map(decode) as ComponentChild[]));
  }

  return decode(tree) as ComponentChild;
}

function WidgetView({ mount, model }: { mount: Mount; model: string }) {
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const unmounted = new AbortController();
    const { current } = element;
    if (current) mount.widgets((manager) => manager.show(model, current, unmounted.signal));
    return () => unmounted.abort();
  }, [mount, model]);
  return <div ref={element} class="wuu-widget" data-wuu-component="plugin-widget" />;
}
