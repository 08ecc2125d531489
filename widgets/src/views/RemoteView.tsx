// A View that runs in its plugin's runtime. It is built anew after each restart or reconnection.

import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { isError } from "../client/connection";
import { useSessionsRevision } from "../client/hooks";
import { Button, ErrorState, LoadingState } from "../kit";
import { usePlatform } from "../platform";
import { draw } from "./drawing";
import type { Request } from "./messages";
import { type Drawing, Mount } from "./mount";
import type { Props } from "./PluginView";

export function RemoteView(props: Props & { root: string; generation?: number }) {
  const { plugin, view, session, context = null, root, generation, onError, fallback } = props;
  const platform = usePlatform();
  const { connection } = platform;
  const [attempt, setAttempt] = useState(0);
  // The last drawing stays through a failure, and with it what a person has typed.
  const [{ drawing, error }, show] = useState<{ drawing?: Drawing; error?: Error }>({});
  const latest = useRef(props);
  const live = useRef<Mount>(null);
  latest.current = props;
  const retry = () => setAttempt((last) => last + 1);

  async function serve(request: Request) {
    if (request.type === "open_session") return platform.showSession?.(request.session);
    if (request.type === "open_view") {
      return platform.openView?.({ plugin, view: request.view, context: request.context, root });
    }
    const { actions = {} } = latest.current;
    const action = Object.hasOwn(actions, request.action) && actions[request.action];
    if (!action) throw new Error(`The action "${request.action}" is not allowed here.`);
    await action(...(request.arguments as never[]));
  }

  useLayoutEffect(() => {
    const unmounted = new AbortController();
    function fail(error: Error) {
      const gone = isError(error, "NotFound");
      if (!unmounted.signal.aborted) show((last) => (gone ? { error } : { ...last, error }));
    }
    // No new generation is announced for a cell's plugin, or for one that is turned off.
    const unlisted = generation === undefined;
    let ended = false;
    connection.onOpen(() => {
      ended = false;
      const { binding, context } = latest.current;
      const request = { plugin, view, session, binding, context, path: root };
      live.current = new Mount(platform, request, {
        draw: (drawing) => show({ drawing }),
        fail,
        request: (request) => serve(request).catch(fail),
      });
      live.current.ended.catch((error) => {
        ended = true;
        if (!isError(error, "StaleGeneration")) fail(error);
        else if (unlisted && !unmounted.signal.aborted) retry();
      });
    }, unmounted.signal);
    connection.on("client.plugins_changed", () => unlisted && ended && retry(), unmounted.signal);
    return () => {
      unmounted.abort();
      live.current?.release();
    };
  }, [generation, attempt]);

  const told = useRef(JSON.stringify(context));
  useEffect(() => {
    const text = JSON.stringify(context);
    if (text !== told.current) live.current?.tell({ type: "context", context });
    told.current = text;
  }, [context]);

  // Being away, or only being allowed to read, is no fault of the plugin's.
  const excused = isError(error, "Disconnected") || isError(error, "Forbidden");
  useEffect(() => {
    if (error && !excused) onError?.(error);
  }, [error]);

  if (onError && (error || !drawing)) return <>{fallback}</>;
  return (
    <>
      {error && !(props.quiet && excused) && (
        <ErrorState error={explain(error)}>
          <Button onClick={retry}>Try again</Button>
        </ErrorState>
      )}
      {drawing ? draw(drawing, fallback) : !error && !props.quiet && <LoadingState />}
      {drawing?.mount.followsSessions && <FollowSessions mount={drawing.mount} session={session} />}
    </>
  );
}

function FollowSessions({ mount, session }: { mount: Mount; session?: string | null }) {
  const { connection } = usePlatform();
  const revision = useSessionsRevision();
  useEffect(() => {
    if (revision > 0) mount.tell({ type: "refresh" });
  }, [revision]);
  useEffect(() => {
    const unmounted = new AbortController();
    connection.on(
      "client.events",
      (news) => news.session === session && mount.tell({ type: "refresh" }),
      unmounted.signal,
    );
    return () => unmounted.abort();
  }, [mount]);
  return null;
}

function explain(error: Error): string {
  if (!isError(error, "Forbidden")) return error.message;
  return "A View runs its plugin's code, and you may only read on this server.";
}
