// The frame of the settings: the host's pages, then those that plugins declare.

import type { AnyModel } from "@anywidget/types";
import type { ComponentChild } from "preact";
import type { Areas } from "../areas/areas";
import { usePluginsRevision, useTrait } from "../client/hooks";
import type { PluginInfo, PluginList, WorkspaceInfo } from "../generated/wire";
import { Icon, LoadingState, Page, Select } from "../kit";
import { usePlatform } from "../platform";
import { SettingsSurface } from "../plugins/essentials";
import { useWorkbench } from "../plugins/skin";
import type { Workbench } from "../plugins/workbench";
import { ConnectionNotice } from "../ui/states";
import { entriesOf } from "../views/entries";
import { PluginView } from "../views/PluginView";
import { Appearance } from "./Appearance";
import { Catalog, pluginFacts } from "./Catalog";
import { Loaded, useResource } from "./loading";
import { Models } from "./Models";
import { Permissions } from "./Permissions";
import { PluginForm } from "./PluginForm";
import { accessSettings } from "./Provider";
import { Usage } from "./Usage";

export interface SettingsState {
  page: string;
}

interface Props {
  model: AnyModel<SettingsState>;
  areas: () => Promise<Areas>;
}

interface SettingsPage {
  id: string;
  title: string;
  icon: string;
  content: ComponentChild;
}

export function Settings(props: Props) {
  const workbench = useWorkbench();
  return (
    <div class="wuu-settings" data-wuu-component="settings-page">
      <ConnectionNotice />
      {workbench ? (
        <Pages key={workbench.root} workbench={workbench} {...props} />
      ) : (
        <LoadingState />
      )}
    </div>
  );
}

function Pages({ workbench, model, areas }: Props & { workbench: Workbench }) {
  const { connection } = usePlatform();
  const [wanted, open] = useTrait(model, "page");
  const path = workbench.root;
  const revision = usePluginsRevision();
  const list = useResource(() => connection.call("plugins.list", { path }), [revision]);
  const catalog = useResource(() => connection.call("catalog.describe", { path }), [revision]);

  const forms = withForms(list.data, catalog.data);
  const formOf = ({ id }: PluginInfo) =>
    forms.some((plugin) => plugin.id === id) ? () => open(`plugin:${id}`) : undefined;
  const own: SettingsPage[] = [
    { id: "models", title: "Models and keys", icon: "key", content: <Models catalog={catalog} /> },
    { id: "permissions", title: "Permissions", icon: "shield", content: <Permissions /> },
    { id: "usage", title: "Budgets and usage", icon: "chart", content: <Usage /> },
    {
      id: "appearance",
      title: "Appearance",
      icon: "eye",
      content: <Appearance workbench={workbench} areas={areas} />,
    },
    {
      id: "plugins",
      title: "Plugins",
      icon: "plugin",
      content: <Catalog list={list} formOf={formOf} />,
    },
  ];
  const contributed: SettingsPage[] = [
    ...forms.map((plugin) => ({
      id: `plugin:${plugin.id}`,
      title: workbench.translate(plugin.id, plugin.name),
      icon: "settings",
      content: <PluginForm workbench={workbench} plugin={plugin} />,
    })),
    ...entriesOf(workbench, "settings").map(({ name, title, icon, plugin, view }) => ({
      id: `view:${name}`,
      title,
      icon,
      content: <PluginView plugin={plugin} view={view} />,
    })),
  ];
  const pages = [...own, ...contributed];
  const page = pages.find(({ id }) => id === wanted);
  // A page whose plugin has gone gives way to the catalog, once the plugins are known.
  const active = page ?? (own.at(-1) as SettingsPage);

  const snapshot = () => ({
    pages: pages.map(({ id, title }) => ({ id, title })),
    active: active.id,
    plugins: pluginFacts(list.data),
    providers: Object.entries(catalog.data?.providers ?? {}).map(([name, { ready }]) => ({
      name,
      ready,
    })),
  });
  const actions = {
    "open-page": open,
    "update-value": (plugin: string, name: string, value: unknown) =>
      connection.call("settings.set", { plugin, name, value, path }),
  };
  const links = (group: SettingsPage[]) =>
    group.map(({ id, title, icon }) => (
      <button
        key={id}
        type="button"
        title={title}
        aria-current={id === active.id ? "page" : undefined}
        onClick={() => open(id)}
      >
        <Icon name={icon} />
        <span class="wuu-line">{title}</span>
      </button>
    ));

  return (
    <SettingsSurface snapshot={snapshot} actions={actions}>
      <div class="wuu-settings-body">
        <nav aria-label="wuu settings" data-wuu-layer="navigation">
          <div class="wuu-settings-links">
            {links(own)}
            {contributed.length > 0 && <span class="wuu-label">From plugins</span>}
            {links(contributed)}
          </div>
          <Select
            label="Page"
            hideLabel
            value={active.id}
            options={pages.map(({ id, title }) => ({ value: id, label: title }))}
            onChange={open}
          />
        </nav>
        <section
          key={active.id}
          class="wuu-settings-content"
          aria-label={active.title}
          tabIndex={-1}
        >
          {page || list.data ? (
            active.content
          ) : (
            <Page>
              <Loaded from={list}>{() => null}</Loaded>
            </Page>
          )}
        </section>
      </div>
    </SettingsSurface>
  );
}

/** The plugins that you trust and that have settings besides those on the page of the models. */
function withForms(list?: PluginList, catalog?: WorkspaceInfo): PluginInfo[] {
  if (!list || !catalog) return [];
  return list.plugins.filter(({ id, trust, manifest }) => {
    const elsewhere = Object.entries(catalog.provider_plugins)
      .filter(([, plugin]) => plugin === id)
      .flatMap(([provider]) => Object.values(accessSettings(provider)));
    const names = Object.keys(manifest.contributes?.settings ?? {});
    return trust && names.some((name) => !elsewhere.includes(name));
  });
}
