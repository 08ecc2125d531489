// The plugins' sections beside a conversation, or above it where the panel is narrow.

import { Icon } from "../kit";
import { useWorkbench } from "../plugins/skin";
import { entriesOf } from "../views/entries";
import { PluginView } from "../views/PluginView";

/** A section whose View draws nothing is hidden, and with the last one the whole inspector. */
export function Inspector({ session }: { session: string }) {
  const workbench = useWorkbench();
  const entries = workbench ? entriesOf(workbench, "inspector") : [];
  if (entries.length === 0) return null;
  return (
    <aside class="wuu-inspector" aria-label="Inspector" data-wuu-component="inspector">
      {entries.map(({ name, plugin, view, title }) => (
        <details key={name} open data-wuu-component="inspector-section">
          <summary>
            <Icon name="chevron" />
            <span class="wuu-line">{title}</span>
          </summary>
          <div>
            <PluginView plugin={plugin} view={view} session={session} quiet />
          </div>
        </details>
      ))}
    </aside>
  );
}
