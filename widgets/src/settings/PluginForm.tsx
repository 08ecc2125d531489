// The form that a plugin's `contributes.settings` describe.

import type { PluginInfo, Setting, SettingValue } from "../generated/wire";
import { Button, Checkbox, Form, Notice, Page, Row, Section, Select, TextInput } from "../kit";
import type { Workbench } from "../plugins/workbench";
import { type Change, scopeOf, secretProps, useDeclared } from "./declared";
import { Loaded } from "./loading";

export function PluginForm({ workbench, plugin }: { workbench: Workbench; plugin: PluginInfo }) {
  const declared = useDeclared(plugin.id, workbench.root);
  const say = (text = "") => workbench.translate(plugin.id, text);

  function section(all: readonly SettingValue[], scope: Setting["scope"]) {
    const entries = all.filter(({ setting }) => (setting.scope ?? "user") === scope);
    if (entries.length === 0) return null;
    const here = scope === "workspace";
    return (
      <Section
        title={here ? "For this workspace" : "For all your workspaces"}
        description={here && workbench.root}
      >
        {entries.map((entry) => (
          <div key={entry.name} class="wuu-setting" data-wuu-component="setting">
            <Field entry={entry} all={all} say={say} save={declared.save} />
          </div>
        ))}
      </Section>
    );
  }

  return (
    <Page title={say(plugin.name)} description={say(plugin.description)}>
      {(plugin.reason || plugin.state === "disabled") && (
        <Notice tone="warning">{plugin.reason || "This plugin is disabled."}</Notice>
      )}
      <Loaded from={declared}>
        {(all) => (
          <>
            {section(all, "user")}
            {section(all, "workspace")}
          </>
        )}
      </Loaded>
    </Page>
  );
}

interface FieldProps {
  entry: SettingValue;
  all: readonly SettingValue[];
  say: (text?: string) => string;
  save: (...changes: Change[]) => Promise<void>;
}

function Field({ entry, all, say, save }: FieldProps) {
  const { name, setting, value, layer } = entry;
  const label = say(setting.title) || name;
  const address = all.find((each) => each.name === setting.sent_to)?.value as string | undefined;
  const description = [say(setting.description), ...notes(entry, address)]
    .filter(Boolean)
    .join(" ");
  const scope = scopeOf(entry);
  const set = (next: unknown) => save({ name, value: next, scope });
  const common = { label, description };

  if (setting.type === "secret") {
    const submit = ({ secret }: Record<string, unknown>) =>
      String(secret).trim() && save({ name, value: String(secret).trim(), address });
    return (
      <>
        <Form onSubmit={submit}>
          <TextInput name="secret" {...common} {...secretProps(entry)} />
        </Form>
        {!!(value || entry.withheld) && (
          <Row>
            <Button
              variant="quiet"
              icon="trash"
              confirm="Forget it?"
              onClick={() => save({ name, value: null })}
            >
              Forget {label}
            </Button>
          </Row>
        )}
      </>
    );
  }

  const text = String(value ?? "");
  const choices = (setting.enum ?? []).map((each) => ({ value: each, label: say(each) }));
  const reset = () => save({ name, value: null, scope: scope ?? "user" });
  const spread = () => save({ name, value, scope: "user" }, { name, value: null, scope });
  return (
    <>
      {setting.type === "boolean" ? (
        <Checkbox {...common} value={value === true} onChange={set} />
      ) : setting.type === "enum" ? (
        <Select {...common} value={text} options={choices} onChange={set} />
      ) : (
        <TextInput {...common} value={text} onChange={(typed) => set(parse(typed, setting))} />
      )}
      {(layer === "user" || layer === "user_here") && (
        <Row>
          <Button variant="quiet" icon="undo" title={`Reset ${label}`} onClick={reset}>
            Reset
          </Button>
          {scope && (
            <Button variant="quiet" onClick={spread}>
              Use in all workspaces
            </Button>
          )}
        </Row>
      )}
    </>
  );
}

/** An emptied number or address goes back to its default. The host checks the rest. */
function parse(typed: string, { type }: Setting): string | number | null {
  if (type === "string") return typed;
  const text = typed.trim();
  if (!text || type === "url") return text || null;
  if (!Number.isFinite(Number(text))) throw new Error("Enter a number, such as 12.");
  return Number(text);
}

function notes({ setting, layer, withheld }: SettingValue, address?: string): (string | false)[] {
  const { minimum: low, maximum: high, scope, apply } = setting;
  const range =
    low != null && high != null
      ? `From ${low} to ${high}.`
      : (low != null && `At least ${low}.`) || (high != null && `At most ${high}.`);
  return [
    range,
    apply === "restart" && "A change restarts the plugin.",
    layer === "workspace" && "This value comes from .wuu/settings.json.",
    layer === "user" && scope === "workspace" && "This is your value for all workspaces.",
    layer === "user_here" && scope !== "workspace" && "This is your value for this workspace.",
    !!address && `It is for ${address} only.`,
    withheld && "It was entered for another address, so it is not used. Enter it again.",
  ];
}
