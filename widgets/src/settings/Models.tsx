// The default model, the providers, and the aliases.

import { useState } from "preact/hooks";
import type { Preferences, WorkspaceInfo } from "../generated/wire";
import { Button, Form, Notice, Page, Row, Section, Select, Table, TextInput } from "../kit";
import { usePlatform } from "../platform";
import { Loaded, type Resource } from "./loading";
import { Provider } from "./Provider";
import { type Edit, usePreferences } from "./preferences";

/** No model has this name, for it has no prefix, and an alias holds no space. */
const OTHER = "another model";

interface PartProps {
  workspace: WorkspaceInfo;
  preferences: Preferences;
  save: (edit: Edit) => Promise<unknown>;
}

export function Models({ catalog }: { catalog: Resource<WorkspaceInfo> }) {
  const { connection } = usePlatform();
  const preferences = usePreferences();
  const [listed, setListed] = useState<Record<string, readonly string[]>>({});
  const save = (edit: Edit) => catalog.after(preferences.save(edit));

  async function list(provider: string) {
    const names = await connection.call("catalog.models", { provider, path: catalog.data?.root });
    setListed((known) => ({ ...known, [provider]: names }));
    return names;
  }

  return (
    <Page title="Models and keys">
      <Loaded from={catalog}>
        {(workspace) => (
          <Loaded from={preferences}>
            {(chosen) => (
              <>
                <DefaultModel {...{ workspace, listed, save }} preferences={chosen} />
                <Section
                  title="Providers"
                  description="What you save here wins over the environment, for both the key and the address. A key is kept in wuu's home folder, where only you can read it, and is never shown again."
                >
                  {Object.keys(workspace.providers).map((id, index) => (
                    <Provider
                      key={id}
                      {...{ id, workspace }}
                      inviting={index === 0 && !workspace.default_model}
                      changed={catalog.reload}
                      listModels={() => list(id)}
                    />
                  ))}
                </Section>
                <Aliases {...{ workspace, save }} preferences={chosen} />
              </>
            )}
          </Loaded>
        )}
      </Loaded>
    </Page>
  );
}

function DefaultModel(props: PartProps & { listed: Record<string, readonly string[]> }) {
  const { workspace, preferences, listed, save } = props;
  const { default_model: inUse, forced_model: forced } = workspace;
  const [typing, setTyping] = useState(false);
  const known = Object.entries(workspace.providers).flatMap(([id, { ready, models }]) =>
    [...(ready ? models : []), ...(listed[id] ?? [])].map((name) => `${id}:${name}`),
  );

  async function choose(model: string) {
    setTyping(model === OTHER);
    if (model !== OTHER) await save(() => ({ model: model || null }));
  }

  return (
    <Section>
      <Select
        label="Default model"
        description={inUse ? `Sessions that have chosen none use ${inUse}.` : undefined}
        value={typing ? OTHER : (preferences.model ?? "")}
        options={[
          { value: "", label: "The first provider that is ready" },
          ...new Set([...Object.keys(preferences.aliases), ...known]),
          { value: OTHER, label: "Another model…" },
        ]}
        onChange={choose}
      />
      {typing && (
        <Form
          onSubmit={({ model }) => choose(modelName(model, workspace))}
          onCancel={() => setTyping(false)}
        >
          <TextInput name="model" label="Model name" placeholder="provider:name" monospace />
        </Form>
      )}
      {forced && (
        <Notice>
          The environment wins here: WUU_MODEL is {forced}. To use the choice above, start Jupyter
          without it.
        </Notice>
      )}
      {!inUse && (
        <Notice tone="warning">
          {forced || preferences.model
            ? workspace.setup
            : "No model is set up yet. Save a key below, or test the connection to your own server and choose one of its models here."}
        </Notice>
      )}
    </Section>
  );
}

function Aliases({ workspace, preferences, save }: PartProps) {
  function add(values: Record<string, unknown>) {
    const alias = String(values.alias).trim();
    if (!/^[^\s:]+$/.test(alias)) throw new Error("An alias is one word, with no colon.");
    const target = modelName(values.model, workspace);
    return save(({ aliases }) => ({ aliases: { ...aliases, [alias]: target } }));
  }

  /** A default that names the alias goes on with the model that it stood for. */
  function remove(alias: string) {
    return save(({ aliases: { [alias]: target, ...rest }, model }) => ({
      aliases: rest,
      model: model === alias ? target : undefined,
    }));
  }

  const rows = Object.entries(preferences.aliases).map(([alias, target]) => [
    alias,
    <code>{target}</code>,
    <Button icon="trash" title={`Remove the alias ${alias}`} onClick={() => remove(alias)} />,
  ]);
  return (
    <Section title="Aliases" description="Short names that work wherever a model's name does.">
      {rows.length > 0 && <Table label="Aliases" columns={["Alias", "Model", ""]} rows={rows} />}
      <Form submit="Add alias" onSubmit={add}>
        <Row>
          <TextInput name="alias" label="Alias" placeholder="fast" />
          <TextInput name="model" label="Stands for" placeholder="provider:name" monospace />
        </Row>
      </Form>
    </Section>
  );
}

function modelName(typed: unknown, { providers }: WorkspaceInfo): string {
  const name = String(typed).trim();
  const prefixes = Object.keys(providers).map((id) => `${id}:`);
  if (prefixes.some((prefix) => name.startsWith(prefix) && name !== prefix)) return name;
  throw new Error(`Write the model as one of: ${prefixes.map((p) => `${p}NAME`).join(", ")}.`);
}
