// One contribution at its target, inside the boundary that keeps its faults to itself.

import { Component } from "preact";
import { PluginView } from "../views/PluginView";
import type { ContributionProps, Placed } from "./placements";
import type { Workbench } from "./workbench";

interface Props extends ContributionProps {
  workbench: Workbench;
  placed: Placed;
}

export class Contributed extends Component<Props, { failed: boolean }> {
  override componentDidCatch(error: unknown): void {
    const { workbench, placed } = this.props;
    this.setState({ failed: true });
    workbench.report(placed.plugin, `"${placed.id}" failed at ${placed.target}. ${error}`);
  }

  override render() {
    const { placed, snapshot, actions, fallback } = this.props;
    if (this.state.failed) return fallback;
    const { draw: Draw, plugin, mode, target } = placed;
    return (
      <div
        class="wuu-contribution"
        data-wuu-component="contribution"
        data-wuu-variant={mode}
        data-wuu-target={target}
        data-wuu-plugin={plugin}
      >
        {typeof Draw === "string" ? (
          <PluginView
            plugin={plugin}
            view={Draw}
            session={(snapshot as { session?: string | null }).session}
            context={snapshot}
            actions={actions}
            fallback={fallback}
            onError={(error: unknown) => this.componentDidCatch(error)}
          />
        ) : (
          <Draw snapshot={snapshot} actions={actions} fallback={fallback} />
        )}
      </div>
    );
  }
}
