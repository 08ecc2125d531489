// The plugin catalog: what there is, what waits for trust, and the way to add more.

import { useState } from "preact/hooks";
import type { Offer, PluginInfo, PluginList } from "../generated/wire";
import { Button, Form, Notice, Page, Section, Text, TextInput } from "../kit";
import { usePlatform } from "../platform";
import { CatalogSurface } from "../plugins/essentials";
import { reveal } from "../ui/Code";
import { Loaded, type Resource } from "./loading";
import { PluginCard } from "./PluginCard";
import { type Answer, TrustPrompt } from "./TrustPrompt";
import { selectionWaits } from "./Waiting";

interface Props {
  list: Resource<PluginList>;
  /** The way to a plugin's form, if it has one. */
  formOf: (plugin: PluginInfo) => (() => void) | undefined;
}

export const pluginFacts = (list?: PluginList) =>
  (list?.plugins ?? []).map(({ id, name, version, state }) => ({ id, name, version, state }));

export function Catalog({ list, formOf }: Props) {
  function cards({ plugins, workspace, safe_mode }: PluginList, bundled: boolean) {
    return plugins
      .filter(({ kind }) => (kind === "bundled") === bundled)
      .sort((a, b) => Number(b.state === "untrusted") - Number(a.state === "untrusted"))
      .map((plugin) => (
        <PluginCard
          key={JSON.stringify([plugin.id, plugin.binding])}
          plugin={plugin}
          path={workspace}
          heldBySafeMode={safe_mode && !bundled}
          after={list.after}
          openForm={formOf(plugin)}
        />
      ));
  }

  return (
    <Page title="Plugins" description={list.data && `In the workspace ${list.data.workspace}`}>
      <CatalogSurface snapshot={() => ({ plugins: pluginFacts(list.data) })}>
        <div class="wuu-catalog" data-wuu-component="catalog">
          <Loaded from={list}>
            {(data) => (
              <>
                <Notices list={data} after={list.after} />
                <Install path={data.workspace} after={list.after} />
                <Section title="Added">
                  {cards(data, false)}
                  {data.plugins.every(({ kind }) => kind === "bundled") && (
                    <Text variant="muted">None yet.</Text>
                  )}
                </Section>
                <Section title="Part of wuu">{cards(data, true)}</Section>
              </>
            )}
          </Loaded>
        </div>
      </CatalogSurface>
    </Page>
  );
}

type After = Resource<PluginList>["after"];

function Notices({ list, after }: { list: PluginList; after: After }) {
  const { connection } = usePlatform();
  const { selection, workspace: path } = list;
  const trust = () =>
    after(connection.call("plugins.trust_selection", { hash: selection.hash, path }));
  const choices = Object.entries(selection.enabled).map(
    ([id, enabled]) => `${enabled ? "enable" : "disable"} ${id}`,
  );
  // The host's note on the selection, which comes last, is for the command line.
  const notes = selectionWaits(list) ? list.notes.slice(0, -1) : list.notes;
  return (
    <>
      {list.safe_mode && (
        <Notice tone="warning">
          Safe mode is on, so only wuu's own plugins run. Disable or uninstall the one at fault,
          then start Jupyter without WUU_SAFE_MODE.
        </Notice>
      )}
      {selectionWaits(list) && (
        <Notice tone="warning" actions={<Button onClick={trust}>Accept</Button>}>
          This workspace's .wuu/settings.json asks to {reveal(choices.join(", "))}.
        </Notice>
      )}
      {notes.map((note) => (
        <Notice tone="warning">{reveal(note)}</Notice>
      ))}
    </>
  );
}

function Install({ path, after }: { path: string; after: After }) {
  const { connection } = usePlatform();
  const [offer, setOffer] = useState<Offer | null>(null);

  async function preview(values: Record<string, unknown>) {
    setOffer(null);
    const source = String(values.source).trim();
    if (!source) throw new Error("Enter a path or a git URL.");
    setOffer(await connection.call("plugins.preview", { source, path }));
  }

  const install =
    ({ source, hash }: Offer) =>
    (answer: Answer) =>
      after(connection.call("plugins.install", { source, hash, path, ...answer }));
  return (
    <Section>
      <Form submit="Review…" onSubmit={preview}>
        <TextInput
          name="source"
          label="Install a plugin"
          description="The path on the server of a folder, zip or .py file, or a git URL. Nothing runs until you trust it."
          placeholder="Path or git URL"
          monospace
        />
      </Form>
      {offer && (
        <TrustPrompt
          offer={offer}
          purpose="install"
          accept={install(offer)}
          close={() => setOffer(null)}
        />
      )}
    </Section>
  );
}
