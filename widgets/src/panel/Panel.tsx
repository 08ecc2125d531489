// The whole panel. When it is narrow, it shows either the sessions or the conversation.

import type { AnyModel } from "@anywidget/types";
import { useComputed } from "@preact/signals";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { Inspector } from "../areas/Inspector";
import { useFeed, useQuery, useSessionsRevision, useTrait } from "../client/hooks";
import { Outbox } from "../composer/outbox";
import type { Compose } from "../composer/requests";
import { PlatformContext, usePlatform, useShell } from "../platform";
import { factsOf } from "../plugins/facts";
import { InWorkspace, Slot } from "../plugins/skin";
import { workbenchesOf } from "../plugins/workbenches";
import { WaitingForTrust } from "../settings/Waiting";
import { Conversation } from "./Conversation";
import { Header } from "./Header";
import { SessionList } from "./SessionList";
import { titleOf } from "./sessionMenu";

export interface PanelState {
  /** A session's id, "" for a new one, or null until somebody has chosen. */
  session: string | null;
  title: string;
  /** A request to the composer, until it has been taken up. */
  compose: Compose | null;
}

export function Panel({ model }: { model: AnyModel<PanelState> }) {
  const platform = usePlatform();
  const { connection } = platform;
  const shell = useShell();
  const [selected, setSelected] = useTrait(model, "session");
  const [, setTitle] = useTrait(model, "title");
  const [compose, setCompose] = useTrait(model, "compose");
  const [listing, setListing] = useState(false);
  const outbox = useMemo(() => new Outbox(connection), []);
  const field = useRef<HTMLTextAreaElement>(null);
  const feed = useFeed(selected || null);
  const session = feed?.failure.value?.missing ? null : feed?.session.value;
  const title = session ? titleOf(session) : feed ? "wuu" : "New session";

  function focus() {
    setListing(false);
    requestAnimationFrame(() => field.current?.focus());
  }

  function select(id: string) {
    outbox.hush();
    setSelected(id);
    focus();
  }

  // The plugins around the panel are those of the workspace that it was last used in.
  const path = feed ? (session?.workspace ?? null) : (shell.notebook.value ?? shell.folder());
  const lead = () => void (path !== null && workbenchesOf(platform).lead(path));
  useEffect(lead, [path]);

  useEffect(() => setTitle(title), [title]);
  useLayoutEffect(() => {
    model.on("msg:custom", focus);
    return () => model.off("msg:custom", focus);
  }, []);

  // A fork opens in the panel where it was made.
  const here = useMemo(() => ({ ...platform, showSession: select }), [platform]);
  const written = useComputed(() => "" in outbox.drafts.value || outbox.sending.value.length > 0);
  const untouched = selected === null && !written.value;

  return (
    <PlatformContext.Provider value={here}>
      <div
        class="wuu-panel"
        data-wuu-component="app-shell"
        data-wuu-state={listing ? "sessions" : "conversation"}
        onFocusIn={lead}
      >
        <InWorkspace path={path} session={session}>
          <Header
            {...{ session, title, listing, select }}
            toggleListing={() => setListing(!listing)}
          />
          <WaitingForTrust />
          <Slot name="conversation.header" snapshot={() => factsOf(session)} />
          <div class="wuu-panel-body">
            {listing && <SessionList selected={selected} select={select} />}
            <Conversation
              {...{ feed, outbox, field, select, compose }}
              composed={() => setCompose(null)}
            />
            {session && <Inspector session={session.id} />}
          </div>
        </InWorkspace>
        {untouched && <FollowNotebook found={setSelected} />}
      </div>
    </PlatformContext.Provider>
  );
}

/** Finds the latest session of the notebook in front, such as one that a cell has begun. */
function FollowNotebook({ found }: { found: (session: string) => void }) {
  const { connection } = usePlatform();
  const notebook = useShell().notebook.value;
  const { data } = useQuery(async () => {
    if (!notebook) return undefined;
    const sessions = await connection.deliver("sessions.list", { path: notebook, limit: 50 });
    return sessions.find(({ binding, parent }) => !parent && isSamePath(binding.notebook, notebook))
      ?.id;
  }, [notebook, useSessionsRevision()]);
  useEffect(() => {
    if (data) found(data);
  }, [data]);
  return null;
}

/** The host keeps absolute paths, and JupyterLab knows them only from the server's root. */
function isSamePath(absolute: string | undefined, relative: string): boolean {
  return `/${absolute?.replaceAll("\\", "/")}`.endsWith(`/${relative}`);
}
