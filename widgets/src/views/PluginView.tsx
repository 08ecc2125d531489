// One instance of a plugin's View, whether that runs in this page or in the plugin's runtime.

import { useErrorBoundary } from "preact/hooks";
import { asError } from "../client/hooks";
import { Button, EmptyState, ErrorState } from "../kit";
import { useWorkbench } from "../plugins/skin";
import type { ViewProps, ViewType } from "./api";
import { RemoteView } from "./RemoteView";

export interface Props extends ViewProps {
  plugin: string;
  view: string;
  /** It finds a plugin that was defined in a cell. */
  binding?: Record<string, string>;
  /** Show nothing while it loads, for places that most often stay empty. */
  quiet?: boolean;
  /** With this, a View that fails shows `fallback` and not its error. */
  onError?: (error: Error) => void;
}

export function PluginView(props: Props) {
  const workbench = useWorkbench();
  if (!workbench) return <>{props.fallback}</>;
  const plugin = workbench.plugins.value.find(({ id }) => id === props.plugin);
  const local = plugin?.added("view").find(({ id }) => id === props.view);
  const inRuntime = plugin?.declaration.views?.some(({ id }) => id === props.view);
  if (workbench.appearance.value.default_ui && plugin?.manifest.desktop && !inRuntime) {
    return (
      <EmptyState title="Plugins' UI is off" description="You restored wuu's default UI.">
        <Button onClick={() => workbench.choose({ default_ui: false })}>
          Use plugins' UI again
        </Button>
      </EmptyState>
    );
  }
  const identity = [workbench.root, props.plugin, props.view, props.session];
  return (
    <div class="wuu-view" data-wuu-component="plugin-view" data-wuu-plugin={props.plugin}>
      <Guarded
        key={JSON.stringify([...identity, local && plugin?.generation])}
        {...props}
        local={local}
        root={workbench.root}
        generation={plugin?.generation}
        report={({ message }) =>
          workbench.report(props.plugin, `The View "${props.view}" failed: ${message}`)
        }
      />
    </div>
  );
}

interface Located extends Props {
  local?: ViewType;
  root: string;
  generation?: number;
  report: (error: Error) => void;
}

function Guarded({ local, report, ...props }: Located) {
  const [error, retry] = useErrorBoundary((thrown) => (props.onError ?? report)(asError(thrown)));
  const { session, context, actions, fallback } = props;
  if (error && props.onError) return <>{fallback}</>;
  if (error) {
    return (
      <ErrorState error={asError(error).message}>
        <Button onClick={retry}>Try again</Button>
      </ErrorState>
    );
  }
  if (!local) return <RemoteView {...props} />;
  return <local.render session={session} context={context} actions={actions} fallback={fallback} />;
}
