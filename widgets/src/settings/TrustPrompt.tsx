// The question before a plugin's code may run. The answer holds for the hash that it shows.

import { useLayoutEffect, useRef } from "preact/hooks";
import type { Offer } from "../generated/wire";
import { Checkbox, Form, Notice, Select } from "../kit";
import { reveal } from "../ui/Code";
import { Facts, manifestFacts } from "./facts";

export interface Answer {
  /** Left out where the plugin keeps the trust that it has. */
  trust?: "full" | "limited";
  scope?: "user" | "workspace";
}

interface Props {
  offer: Offer;
  purpose: "install" | "trust";
  /** How far it is trusted now. */
  current?: string | null;
  accept: (answer: Answer) => Promise<unknown>;
  close: () => void;
}

export function TrustPrompt({ offer, purpose, current, accept, close }: Props) {
  const { manifest, source, hash, replaces_source } = offer;
  const updating = purpose === "install" && offer.trusted;
  const name = manifest.name || manifest.id;
  const element = useFocusHeld();

  async function submit({ full, scope }: Record<string, unknown>) {
    const trust = full ? "full" : "limited";
    await accept(updating ? {} : { trust, scope: scope as Answer["scope"] });
    close();
  }

  return (
    <section
      ref={element}
      class="wuu-trust"
      data-wuu-component="trust-prompt"
      aria-label={`Review ${name}`}
      tabIndex={-1}
      onKeyDown={({ key }) => key === "Escape" && close()}
    >
      <Form
        submit={updating ? "Update" : purpose === "install" ? "Trust and install" : "Trust"}
        onSubmit={submit}
        onCancel={close}
      >
        <h4>
          {updating ? "Update" : "Trust"} {reveal(name)}?
        </h4>
        <Facts
          facts={[
            ["Description", manifest.description],
            ["Id and version", `${manifest.id} ${manifest.version ?? "0"}`],
            ["Source", source],
            ["SHA-256", hash],
            ...manifestFacts(manifest),
            ["Also", manifest.runtime && "The tools, hooks and services that its code registers"],
          ]}
        />
        {replaces_source && (
          <Notice tone="warning">
            It takes the place and the data of the one from {reveal(replaces_source)}.
          </Notice>
        )}
        <Notice tone="warning">A plugin's code can do all that you can do on this machine.</Notice>
        {!updating && (
          <Checkbox
            name="full"
            label="Let its read-only tools run without asking"
            value={current !== "limited"}
          />
        )}
        {!updating && purpose === "install" && !replaces_source && (
          <Select
            name="scope"
            label="Install for"
            options={[
              { value: "user", label: "All your workspaces" },
              { value: "workspace", label: "This workspace, in .wuu/plugins" },
            ]}
          />
        )}
      </Form>
    </section>
  );
}

/** Takes the focus, though to no button, and gives it back when the element goes. */
function useFocusHeld() {
  const element = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    const page = element.current?.closest<HTMLElement>(".wuu-settings-content");
    element.current?.focus();
    return () =>
      queueMicrotask(() => {
        if (document.activeElement !== document.body) return;
        (opener?.isConnected ? opener : page)?.focus({ preventScroll: true });
      });
  }, []);
  return element;
}
