// The panel's quiet word that a workspace has plugins which nobody has reviewed.

import { signal } from "@preact/signals";
import { usePluginsRevision, useQuery } from "../client/hooks";
import type { PluginList } from "../generated/wire";
import { usePlatform, useShell } from "../platform";
import { useWorkbench } from "../plugins/skin";
import { Button } from "../ui/Button";

/** What the user has put off until the page is loaded again, or until it changes. */
const dismissed = signal<readonly string[]>([]);

export const selectionWaits = ({ selection }: PluginList) =>
  !selection.trusted && Object.keys(selection.enabled).length > 0;

export function WaitingForTrust() {
  const { connection } = usePlatform();
  const shell = useShell();
  const path = useWorkbench()?.root;
  const { data: list } = useQuery(
    async () => (path ? connection.call("plugins.list", { path }) : undefined),
    [path, usePluginsRevision()],
  );
  if (!list || list.workspace !== path) return null;

  const waiting = list.plugins.filter(({ state }) => state === "untrusted");
  const subject = [path, list.selection.hash, ...waiting.map(({ hash }) => hash)].join();
  if (dismissed.value.includes(subject) || !(waiting.length || selectionWaits(list))) return null;

  const counted = waiting.length === 1 ? "1 plugin waits" : `${waiting.length} plugins wait`;
  const dismiss = () => {
    dismissed.value = [...dismissed.value, subject];
  };
  return (
    <div class="wuu-waiting" role="status" data-wuu-component="waiting-for-trust">
      <span class="wuu-label">
        {waiting.length ? counted : "This workspace's choice of plugins waits"} for your trust.
      </span>
      <Button variant="quiet" onClick={() => shell.openSettings("plugins")}>
        Review
      </Button>
      <Button icon="close" title="Not now" onClick={dismiss} />
    </div>
  );
}
