// The theme, who draws what, what is pinned, and the way back to the default UI.

import type { Areas } from "../areas/areas";
import type { Arranged, Group } from "../areas/arrangement";
import { useQuery } from "../client/hooks";
import type { NativeTarget } from "../generated/contract";
import { Button, Checkbox, ErrorState, Page, Row, Section, Select, Stack, Text } from "../kit";
import { Kept } from "../plugins/essentials";
import { type Contest, NATIVE } from "../plugins/placements";
import type { Workbench } from "../plugins/workbench";

const GROUPS: Record<Group, string> = { navigation: "Pages", tool: "Tools" };

const PARTS: Record<NativeTarget, string> = {
  sidebar: "The list of sessions",
  settings: "These settings",
  catalog: "The plugin catalog",
  "conversation.timeline": "The whole conversation",
  "conversation.message": "Messages",
  "conversation.item": "Items of a conversation",
  "conversation.process": "Reasoning and tool calls",
  "conversation.tool-activity": "Tool cards",
  "conversation.composer": "The composer",
  "header.conversation": "The conversation's header",
  "header.workspace": "The header of tools",
  "navigation.primary": "The list of pages and tools",
  "app.status": "Status bar items",
  "content.preview": "Previews of files",
};

export function Appearance(props: { workbench: Workbench; areas: () => Promise<Areas> }) {
  const { workbench } = props;
  const { theme, extend_theme, default_ui } = workbench.appearance.value;
  const contests = workbench.placements.value.contests.sort(
    (a, b) => b.candidates.length - a.candidates.length,
  );
  const themes = workbench.themes.value;
  const areas = useQuery(props.areas, []);
  const absent = !!theme && !themes.some(({ id }) => id === theme);
  return (
    <Page title="Appearance">
      <ErrorState error={workbench.problem.value || null} />
      <Section>
        <Select
          label="Theme"
          description={
            absent
              ? "Its plugin is not active here, so wuu follows JupyterLab."
              : "Plugins bring themes. One that has both light and dark colours follows JupyterLab's."
          }
          value={theme ?? ""}
          options={[
            { value: "", label: "Follow JupyterLab" },
            ...themes.map(({ id, name, plugin }) => ({ value: id, label: `${name} (${plugin})` })),
          ]}
          onChange={(id) => workbench.choose({ theme: id })}
        />
        <Checkbox
          label="Extend the theme to all of JupyterLab"
          value={!!extend_theme}
          disabled={!theme}
          onChange={(extend) => workbench.choose({ extend_theme: extend })}
        />
      </Section>
      <Section
        title="Replacements"
        description={
          contests.length > 0
            ? "Plugins offer their own version of these parts. One draws each."
            : "No plugin replaces a part of wuu."
        }
      >
        {contests.map((contest) => (
          <Replacement key={contest.place} contest={contest} workbench={workbench} />
        ))}
      </Section>
      <ErrorState error={areas.error} />
      {areas.data && <Pinned areas={areas.data} />}
      <Kept>
        <Section
          title="Default UI"
          description={
            default_ui
              ? "Plugins' browser code and replacements are off. Their tools still work."
              : "Turn off the theme, and plugins' browser code and replacements. Their tools go on working."
          }
        >
          <Button
            onClick={() =>
              default_ui ? workbench.choose({ default_ui: false }) : workbench.restoreDefaultUi()
            }
          >
            {default_ui ? "Use plugins' UI again" : "Restore default UI"}
          </Button>
        </Section>
      </Kept>
    </Page>
  );
}

function Replacement({ contest, workbench }: { contest: Contest; workbench: Workbench }) {
  const { place, target, key, candidates, winner } = contest;
  const part = PARTS[target as NativeTarget];
  const options = candidates.map(({ name, title, plugin }) => ({
    value: name,
    label: `${workbench.translate(plugin, title)} (${plugin})`,
  }));
  return (
    <Select
      label={key ? `${part}: ${key}` : part}
      description={candidates.length > 1 ? `${candidates.length} compete for it.` : undefined}
      value={winner?.name ?? NATIVE}
      options={[...options, { value: NATIVE, label: "wuu's own" }]}
      onChange={(pick) => workbench.choose({ picks: { [place]: pick } })}
    />
  );
}

function Pinned({ areas }: { areas: Areas }) {
  const groups = (Object.keys(GROUPS) as Group[]).filter((group) => areas.group(group).length > 0);
  return (
    <Section
      title="Pinned entries"
      description={
        groups.length > 0
          ? "Pinned pages and tools show in the sidebars. The rest are in a menu."
          : "No plugin adds a page or a tool to the sidebars."
      }
    >
      {groups.map((group) => (
        <Stack key={group} tight>
          <Text variant="small">{GROUPS[group]}</Text>
          {areas.group(group).map((entry) => (
            <PinnedEntry key={entry.name} {...{ areas, group, entry }} />
          ))}
        </Stack>
      ))}
    </Section>
  );
}

function PinnedEntry({ areas, group, entry }: { areas: Areas; group: Group; entry: Arranged }) {
  const entries = areas.group(group);
  const position = entries.findIndex(({ name }) => name === entry.name);
  const mover = (way: "up" | "down", other?: Arranged) => (
    <Button
      icon={way}
      title={`Move ${entry.title} ${way}`}
      disabled={!other}
      onClick={() => other && areas.arrangement.swap(entries, entry, other)}
    />
  );
  return (
    <Row spread>
      <Checkbox label={entry.title} value={entry.pinned} onChange={(on) => areas.pin(entry, on)} />
      {mover("up", entries[position - 1])}
      {mover("down", entries[position + 1])}
    </Row>
  );
}
