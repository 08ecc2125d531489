// Plugins in words. A manifest is anyone's text, so it stays text, with hidden characters shown.

import type { Declaration, Manifest, RuntimeSpec } from "../generated/wire";
import { reveal } from "../ui/Code";

/** A label and its lines. A fact with none is left out. */
export type Fact = readonly [label: string, ...lines: (string | null | undefined)[]];

export function Facts({ facts }: { facts: Fact[] }) {
  return (
    <dl class="wuu-plugin-facts">
      {facts
        .filter(([, ...lines]) => lines.some(Boolean))
        .map(([label, ...lines]) => (
          <div key={label}>
            <dt>{label}</dt>
            {lines.map((line) => line && <dd>{reveal(line)}</dd>)}
          </div>
        ))}
    </dl>
  );
}

export function manifestFacts(manifest: Manifest): Fact[] {
  const { runtime, desktop, contributes: given = {} } = manifest;
  const hooks = Object.entries(manifest.hooks ?? {}).flatMap(([event, all]) =>
    all.map((hook) => `${event}: ${hook.command ? commandLine(hook) : "asks the model"}`),
  );
  const servers = Object.entries(manifest.mcp_servers ?? {});
  const placed = [given.slots, given.surfaces, given.presenters].flatMap((each) => each ?? []);
  const entries = [given.navigation, given.workspace_tools, given.settings_pages];
  return [
    ["Author", manifest.author],
    ["Asks for", ...(manifest.requested_permissions ?? [])],
    ["Runtime", runtime ? runtimeWords(runtime) : "None"],
    ["Sets", ...assignments(runtime?.env)],
    ["Reads", list(runtime?.pass_env, (name) => `$${name}`)],
    ["Command tools", ...(manifest.tools ?? []).map((t) => `${t.name}: ${commandLine(t)}`)],
    ["Command hooks", ...hooks],
    ["MCP servers", ...servers.map(([name, server]) => `${name}: ${JSON.stringify(server)}`)],
    ["Browser code", desktop && `${desktop.entry}, which runs in this page with your access`],
    ["Browser services", list(Object.keys(desktop?.services ?? {}))],
    ["Draws at", list(placed, ({ target, mode }) => (mode ? `${target} (${mode})` : target))],
    ["Entries", ...entries.map((each) => list(each, ({ title }) => title))],
    ["Themes", list(given.themes, ({ name }) => name)],
    ["Commands", list(given.commands, ({ id }) => id)],
    ["Settings", list(Object.keys(given.settings ?? {}))],
    ["Skills", list(manifest.skills)],
    ["Provides", list(Object.keys(manifest.provides ?? {}))],
    ["Needs services", list(Object.keys(manifest.required_services ?? {}))],
    ["Needs plugins", list(manifest.requires)],
    ["Needs packages", list(manifest.python_dependencies)],
    ["Replaces", list(manifest.replaces)],
    ["Breaks", list(manifest.breaks)],
    ["Conflicts with", list(manifest.conflicts)],
  ];
}

/** What the running generation has registered. */
export function declarationFacts(declared: Declaration): Fact[] {
  return [
    ["Tools", list(declared.tools, ({ schema }) => schema.name)],
    ["Hooks", list(declared.hooks, ({ point }) => point)],
    ["Prompt sections", list(declared.prompt, ({ section }) => section)],
    ["Patches", list(declared.patches, ({ tool }) => tool)],
    ["Actions", list(declared.commands, ({ id }) => id)],
    ["Views", list(declared.views, ({ id }) => id)],
    ["Providers", list(declared.providers)],
    ["Drivers", list(declared.drivers, ({ id }) => id)],
    ["Services", list(declared.services, ({ name, version }) => `${name} v${version}`)],
    ["Uses", list(Object.entries(declared.requires ?? {}), ([name, v]) => `${name} v${v}`)],
  ];
}

function list<T>(items: readonly T[] = [], name: (item: T) => string = String): string {
  return [...new Set(items.map(name))].join(", ");
}

function runtimeWords({ kind, command, args, entry = "__init__.py" }: RuntimeSpec): string {
  if (kind === "inline") return `${entry}, inside the server's process, where it sees your keys`;
  return `${command ? commandLine({ command, args }) : entry}, in its own process`;
}

interface Command {
  command?: string;
  args?: readonly string[] | null;
  env?: Readonly<Record<string, string>>;
}

function commandLine({ command, args, env }: Command): string {
  return [...assignments(env), command, ...(args ?? []).map(quoted)].join(" ");
}

const quoted = (word: string) => (/^[\w@%+=:,./-]+$/.test(word) ? word : JSON.stringify(word));

const assignments = (env: Command["env"] = {}) =>
  Object.entries(env).map(([name, value]) => `${name}=${quoted(value)}`);
