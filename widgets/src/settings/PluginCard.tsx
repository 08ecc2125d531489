// One plugin in the catalog, and all that can be done to it.

import type { ComponentProps } from "preact";
import { useState } from "preact/hooks";
import { usePluginsRevision } from "../client/hooks";
import type { Offer, PluginInfo, PluginList } from "../generated/wire";
import { Badge, Button, Card, Code, Fold, Notice, Row, Text } from "../kit";
import { usePlatform } from "../platform";
import { reveal } from "../ui/Code";
import { declarationFacts, Facts, manifestFacts } from "./facts";
import { Loaded, type Resource, useResource } from "./loading";
import { type Answer, TrustPrompt } from "./TrustPrompt";

const STATES: Record<PluginInfo["state"], [string, ComponentProps<typeof Badge>["tone"]]> = {
  active: ["Active", "success"],
  starting: ["Starting", "info"],
  disabled: ["Disabled", "muted"],
  untrusted: ["Waits for trust", "warning"],
  inactive: ["Inactive", "warning"],
  invalid: ["Invalid", "danger"],
  failed: ["Failed", "danger"],
};

const KINDS: Record<PluginInfo["kind"], string> = {
  bundled: "Part of wuu",
  installed: "Installed by you",
  workspace: "Supplied by this workspace",
  pip: "A Python package",
  cell: "Defined in a notebook cell",
};

const TRUST = { bundled: "", full: "Full", limited: "Limited: each of its tools asks first" };

interface Props {
  plugin: PluginInfo;
  path: string;
  heldBySafeMode: boolean;
  after: Resource<PluginList>["after"];
  openForm?: () => void;
}

export function PluginCard({ plugin, path, heldBySafeMode, after, openForm }: Props) {
  const { connection } = usePlatform();
  const { id, kind, state, trust } = plugin;
  const [asking, ask] = useState<{ offer: Offer; purpose: "install" | "trust" } | null>(null);
  const [news, tell] = useState("");
  const it = { plugin: id, path };
  const [word, tone] = STATES[state];
  const managed = kind !== "cell";
  const added = managed && kind !== "bundled";
  const versioned = added && plugin.version !== "0";
  const enabling = state === "disabled" && !heldBySafeMode;

  const enableIn = (scope: "user" | "workspace", enabled: boolean) =>
    after(connection.call("plugins.enable", { ...it, enabled, scope }));

  async function enable(enabled: boolean) {
    // Another workspace's plugin may have the same id, and this one's own choice outranks yours.
    const now = kind === "workspace" ? null : await enableIn("user", enabled);
    if (!now || (now.state === "disabled") === enabled) await enableIn("workspace", enabled);
    tell(heldBySafeMode ? "It will stay off when safe mode ends." : "");
  }

  async function review() {
    ask({ offer: await connection.call("plugins.review", it), purpose: "trust" });
  }

  async function update() {
    tell("");
    const offer = await connection.call("plugins.preview", { source: plugin.source, path });
    if (offer.hash === plugin.hash) tell("It is up to date.");
    else ask({ offer, purpose: "install" });
  }

  function accept({ source, hash }: Offer, purpose: "install" | "trust", answer: Answer) {
    return purpose === "trust"
      ? after(connection.call("plugins.trust", { ...it, hash, trust: answer.trust }))
      : after(connection.call("plugins.install", { source, hash, path, ...answer }));
  }

  const actions = managed && (
    <>
      {state === "untrusted" && (
        <Button variant="primary" onClick={review}>
          Review…
        </Button>
      )}
      {state === "failed" && <Button onClick={() => enable(true)}>Try again</Button>}
      {openForm && (
        <Button icon="settings" title={`Settings of ${plugin.name}`} onClick={openForm} />
      )}
      <Button onClick={() => enable(enabling)}>{enabling ? "Enable" : "Disable"}</Button>
    </>
  );
  const title = (
    <>
      {reveal(plugin.name)} {versioned && <Text variant="small">{reveal(plugin.version)}</Text>}{" "}
      <Badge tone={tone}>{word}</Badge>
    </>
  );

  return (
    <div data-wuu-component="catalog-entry" data-wuu-state={state} data-wuu-variant={id}>
      <Card title={title} description={reveal(plugin.description)} actions={actions}>
        {plugin.reason && state !== "untrusted" && !heldBySafeMode && (
          <Notice tone={tone === "danger" ? "error" : "warning"}>{reveal(plugin.reason)}</Notice>
        )}
        {plugin.diagnostics
          .filter(({ message }) => message !== plugin.reason)
          .map(({ message, count }) => (
            <Notice key={message} tone="warning">
              {reveal(message)}
              {count > 1 && ` (${count} times)`}
            </Notice>
          ))}
        {news && <Notice>{news}</Notice>}
        {asking && (
          <TrustPrompt
            key={asking.offer.hash}
            {...asking}
            current={trust}
            accept={(answer) => accept(asking.offer, asking.purpose, answer)}
            close={() => ask(null)}
          />
        )}
        <Fold title="Details">
          <Row>
            {kind === "installed" && <Button onClick={update}>Check for an update</Button>}
            {managed && kind !== "workspace" && !heldBySafeMode && (
              <Button onClick={() => enableIn("workspace", enabling)}>
                {enabling ? "Enable" : "Disable"} only here
              </Button>
            )}
            {added && trust && <Button onClick={review}>Change trust…</Button>}
            {added && trust && (
              <Button
                confirm="Its secrets are erased, and its data stays."
                onClick={() => after(connection.call("plugins.uninstall", it))}
              >
                {kind === "installed" ? "Uninstall" : "Withdraw trust"}
              </Button>
            )}
          </Row>
          <Details plugin={plugin} path={path} />
        </Fold>
      </Card>
    </div>
  );
}

function Details({ plugin, path }: Pick<Props, "plugin" | "path">) {
  const { connection } = usePlatform();
  const details = useResource(
    () => connection.call("plugins.inspect", { plugin: plugin.id, path }),
    [usePluginsRevision()],
  );
  const inline = plugin.manifest.runtime?.kind === "inline";
  const noLog = inline ? "It writes to the Jupyter server's log." : "Its log is empty.";
  const declared = details.data?.declaration;
  return (
    <>
      <Facts
        facts={[
          ["Id", plugin.id],
          ["Source", KINDS[plugin.kind], plugin.kind === "bundled" ? "" : plugin.source],
          ["SHA-256", plugin.hash],
          ["Trust", plugin.trust ? TRUST[plugin.trust] : "None"],
          ...manifestFacts(plugin.manifest),
          ...(declared ? declarationFacts(declared) : []),
        ]}
      />
      <Loaded from={details}>
        {({ log }) => (
          <>
            <Row>
              <Text variant="muted">{log ? "Log" : noLog}</Text>
              <Button icon="refresh" title="Read the log again" onClick={details.reload} />
            </Row>
            {log && <Code text={log} />}
          </>
        )}
      </Loaded>
    </>
  );
}
