// The choices that shape the next turn: permission mode, model and driver.

import type { Session, WorkspaceInfo } from "../generated/wire";
import { type MenuItem, usePlatform, useShell } from "../platform";
import { Button } from "../ui/Button";
import type { IconName } from "../ui/Icon";

interface PickerProps {
  name: string;
  icon?: IconName;
  label: string;
  items: () => MenuItem[];
}

function Picker({ name, icon, label, items }: PickerProps) {
  const shell = useShell();
  return (
    <Button
      variant="quiet"
      icon={icon}
      component={`${name.toLowerCase().replace(" ", "-")}-picker`}
      title={`${name}: ${label}`}
      aria-haspopup="menu"
      onClick={(event) => shell.menu(event.currentTarget, items())}
    >
      {label}
    </Button>
  );
}

export const MODES: Record<Session["mode"], [short: string, long: string]> = {
  read_only: ["Read only", "Read only: change and run nothing"],
  ask: ["Ask", "Ask before changing or running anything"],
  edit: ["Edit", "Edit freely, and ask before running code"],
  all: ["Allow all", "Allow all: edit and run without asking"],
};

interface ModeProps {
  mode: Session["mode"];
  grants: readonly string[];
  change: (change: { mode: Session["mode"] } | { grants: string[] }) => unknown;
}

export function ModePicker({ mode, grants, change }: ModeProps) {
  const items = (): MenuItem[] => [
    ...(Object.keys(MODES) as Session["mode"][]).map((option) => ({
      label: MODES[option][1],
      checked: option === mode,
      run: () => change({ mode: option }),
    })),
    "separator",
    ...grants.map((grant) => ({
      label: `Ask again for ${grant}`,
      run: () => change({ grants: grants.filter((other) => other !== grant) }),
    })),
  ];
  const label = MODES[mode][0] + (grants.length ? ` +${grants.length}` : "");
  return (
    <span data-wuu-state={mode}>
      <Picker name="Permission mode" icon="shield" label={label} items={items} />
    </span>
  );
}

interface ModelProps {
  model: string | null;
  workspace?: WorkspaceInfo;
  change: (model: string | null) => unknown;
}

export function ModelPicker({ model, workspace, change }: ModelProps) {
  const { connection } = usePlatform();
  const shell = useShell();
  const current = model ?? workspace?.default_model;

  async function type() {
    const name = await shell.askText("Choose a model", "provider:name, or an alias", current ?? "");
    if (name?.trim()) await change(name.trim());
  }

  async function discover(provider: string, title: string) {
    const names = await connection.call("catalog.models", { provider, path: workspace?.root });
    if (names.length === 0) throw new Error(`${title} lists no models.`);
    const name = await shell.askItem(`Models from ${title}`, names);
    if (name) await change(`${provider}:${name}`);
  }

  function items(): MenuItem[] {
    const ready = Object.entries(workspace?.providers ?? {}).filter(([, status]) => status.ready);
    const known = new Set([
      ...(model ? [model] : []),
      ...Object.keys(workspace?.aliases ?? {}),
      ...ready.flatMap(([id, { models }]) => models.map((name) => `${id}:${name}`)),
    ]);
    return [
      {
        label: `Default (${workspace?.default_model ?? "none is set up"})`,
        checked: model === null,
        run: () => change(null),
      },
      ...[...known].map((name) => ({
        label: name,
        checked: name === model,
        run: () => change(name),
      })),
      "separator",
      ...ready.map(([id, { title }]) => ({
        label: `Find models from ${title}…`,
        run: () => discover(id, title),
      })),
      { label: "Other model…", run: type },
    ];
  }

  const label = current?.slice(current.indexOf(":") + 1) ?? (workspace ? "No model" : "Model");
  return <Picker name="Model" label={label} items={items} />;
}

interface DriverProps {
  driver: string | null;
  workspace: WorkspaceInfo;
  change: (driver: string) => unknown;
}

export function DriverPicker({ driver, workspace, change }: DriverProps) {
  const current = driver ?? workspace.default_driver;
  const items = () =>
    workspace.drivers.map(({ id, title }) => ({
      label: title,
      checked: id === current,
      run: () => change(id),
    }));
  const title = workspace.drivers.find(({ id }) => id === current)?.title ?? "none";
  return <Picker name="Driver" label={title} items={items} />;
}
