// One provider: where its requests go, its saved key and address, and a test of them.

import { useRef, useState } from "preact/hooks";
import type { ProviderStatus, SettingValue, WorkspaceInfo } from "../generated/wire";
import { Badge, Button, Card, Fold, Form, Notice, Row, TextInput } from "../kit";
import { type Change, scopeOf, secretProps, useDeclared } from "./declared";
import { Loaded } from "./loading";

/** Any plugin's provider gets the form, if the plugin declares these two settings. */
export const accessSettings = (id: string) => ({ url: `${id}.url`, key: `${id}.key` });

/** Such as "none" or "EMPTY", which the manuals of local servers give in place of a key. */
const PLACEHOLDER = /^[a-z_-]{1,11}$/i;

interface Props {
  id: string;
  workspace: WorkspaceInfo;
  /** Whether its form starts out open. */
  inviting: boolean;
  changed: () => Promise<void>;
  listModels: () => Promise<readonly string[]>;
}

type Outcome = { tone: "info" | "error"; text: string };

export function Provider({ id, workspace, inviting, changed, listModels }: Props) {
  const status = workspace.providers[id] as ProviderStatus;
  const declared = useDeclared(workspace.provider_plugins[id] as string, workspace.root);
  const [open] = useState(inviting);
  const [outcome, setOutcome] = useState<Outcome | null>(null);
  const attempts = useRef(0);
  const named = (name: string) => declared.data?.find((each) => each.name === name);
  const [url, key] = Object.values(accessSettings(id)).map(named);

  function begin(): number {
    setOutcome(null);
    return ++attempts.current;
  }

  async function test() {
    const attempt = begin();
    const found: Outcome = await listModels().then(
      (names) => ({ tone: "info", text: connected(names.length) }),
      (error: Error) => ({ tone: "error", text: error.message }),
    );
    if (attempt === attempts.current) setOutcome(found);
  }

  async function save(...changes: Change[]) {
    begin();
    await declared.save(...changes).finally(changed);
  }

  return (
    <Card
      title={
        <>
          {status.title}{" "}
          <Badge tone={status.ready ? "success" : "muted"}>
            {status.ready ? "Ready" : "Not set up"}
          </Badge>
        </>
      }
      description={status.detail || status.setup}
      actions={
        (status.ready || status.try_anyway) && <Button onClick={test}>Test connection</Button>
      }
    >
      {outcome && <Notice tone={outcome.tone}>{outcome.text}</Notice>}
      {key?.withheld && (
        <Notice tone="warning">
          The saved key was entered for another address, so it is not sent. Enter it again to use it
          with this one.
        </Notice>
      )}
      <Loaded from={declared}>
        {() =>
          url &&
          key && (
            <Fold title="Key and address" open={open}>
              <Access url={url} secret={key} address={status.address} save={save} />
            </Fold>
          )
        }
      </Loaded>
    </Card>
  );
}

interface AccessProps {
  url: SettingValue;
  secret: SettingValue;
  /** The one in use, which may be the environment's. */
  address: string;
  save: (...changes: Change[]) => Promise<void>;
}

function Access({ url, secret, address, save }: AccessProps) {
  const shown = String(url.value ?? address);

  /** The address goes first, because a key is tied to the one that holds when it is saved. */
  async function submit(values: Record<string, unknown>) {
    const [typedUrl, typedKey] = [String(values.url).trim(), String(values.key).trim()];
    if (typedUrl === shown && !typedKey) return;
    if (typedKey && !typedUrl) throw new Error("Enter the address that this key is for.");
    if (PLACEHOLDER.test(typedKey)) {
      throw new Error(
        "wuu would blank out that word in every session. If the server needs no key, leave this empty. If that is its key, set it in the environment.",
      );
    }
    const key = typedKey ? [{ name: secret.name, value: typedKey, address: typedUrl }] : [];
    await save(moveTo(typedUrl || null), ...key);
  }

  const moveTo = (value: string | null) => ({ name: url.name, value, scope: scopeOf(url) });
  const forget = () => save({ name: secret.name, value: null }, moveTo(null));
  return (
    <>
      <Form onSubmit={submit}>
        <TextInput
          name="url"
          label="Address"
          description={url.setting.description}
          value={shown}
          monospace
        />
        <TextInput
          name="key"
          label="API key"
          description={secret.setting.description}
          {...secretProps(secret)}
        />
      </Form>
      {!!(url.value || secret.value || secret.withheld) && (
        <Row>
          <Button variant="quiet" icon="trash" confirm="Forget both?" onClick={forget}>
            Forget key and address
          </Button>
        </Row>
      )}
    </>
  );
}

function connected(count: number): string {
  if (count === 0) return "It answers, but lists no models.";
  const models = count === 1 ? "1 model" : `${count} models`;
  return `Connected. It offers ${models}, now listed under Default model.`;
}
