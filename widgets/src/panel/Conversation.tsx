// One session with its composer. With no session, the first message makes one.

import type { RefObject } from "preact";
import { useMemo } from "preact/hooks";
import type { Feed } from "../client/feed";
import { useAction } from "../client/hooks";
import { basename, Composer } from "../composer/Composer";
import { useDestination } from "../composer/destination";
import type { Outbox } from "../composer/outbox";
import { Queue } from "../composer/Queue";
import { WritingContext } from "../composer/Resend";
import { type Compose, useComposeRequest } from "../composer/requests";
import type { WorkspaceInfo } from "../generated/wire";
import { useShell } from "../platform";
import { shownTurns, Timeline } from "../transcript/Timeline";
import { Button } from "../ui/Button";
import { ConnectionNotice, EmptyState, ErrorState, LoadingState } from "../ui/states";
import { Paused, ReadOnly } from "./Banners";

interface Props {
  feed: Feed | null;
  outbox: Outbox;
  field: RefObject<HTMLTextAreaElement | null>;
  select: (session: string) => void;
  compose: Compose | null;
  composed: () => void;
}

export function Conversation({ feed, outbox, field, select, compose, composed }: Props) {
  const action = useAction();
  const to = useDestination(feed, outbox, select);
  const { key, session, workspace, writable } = to;
  const writing = useMemo(
    () => (writable ? { session: key, outbox, select } : null),
    [key, writable],
  );
  useComposeRequest(compose, composed, to);
  const readOnly = session && (session.read_only || session.visibility === "plugin");
  const said = feed && shownTurns(feed).at(-1)?.error;

  return (
    <section class="wuu-conversation" data-wuu-component="conversation-pane">
      {feed && (!session || feed.failure.value) ? (
        <Opening feed={feed} startAnew={() => select("")} />
      ) : feed && (shownTurns(feed).length > 0 || feed.childApprovals.value.length > 0) ? (
        <WritingContext.Provider value={writing}>
          <Timeline key={key} feed={feed} />
        </WritingContext.Provider>
      ) : (
        <Welcome workspace={to.model ? undefined : workspace} notebook={to.notebook} />
      )}
      <div class="wuu-column wuu-dock">
        <ConnectionNotice />
        {session && !readOnly && <Paused session={session} action={action} said={said} />}
        <Queue feed={feed} outbox={outbox} action={action} />
        <ErrorState error={outbox.error.value ?? action.error ?? to.error} />
        {readOnly && <ReadOnly session={session} workspace={workspace} />}
        {!readOnly && !feed?.failure.value?.missing && <Composer to={to} field={field} />}
      </div>
    </section>
  );
}

function Opening({ feed, startAnew }: { feed: Feed; startAnew: () => void }) {
  const failure = feed.failure.value;
  return (
    <div class="wuu-centre">
      {failure ? (
        <EmptyState title="This session cannot be opened">
          <p>{failure.message}</p>
          {failure.missing ? (
            <Button onClick={startAnew}>Start a new session</Button>
          ) : (
            <Button onClick={() => feed.watch()}>Try again</Button>
          )}
        </EmptyState>
      ) : (
        <LoadingState>Opening the session…</LoadingState>
      )}
    </div>
  );
}

function Welcome({ workspace, notebook }: { workspace?: WorkspaceInfo; notebook: string | null }) {
  const shell = useShell();
  return (
    <div class="wuu-centre" data-wuu-component="welcome">
      {workspace?.default_model === null ? (
        <EmptyState title="Set up a model">
          <p>Paste a key, or connect to a server of your own.</p>
          <Button variant="primary" onClick={() => shell.openSettings("models")}>
            Open Settings
          </Button>
          <p class="wuu-setup wuu-label" data-wuu-component="setup">
            {workspace.setup}
          </p>
        </EmptyState>
      ) : (
        <EmptyState title="What shall we look at?">
          <p>
            {notebook
              ? `The agent works on the live variables of ${basename(notebook)}, and sees the plots that it makes.`
              : "Open a notebook, and the agent can work on its live variables."}
          </p>
        </EmptyState>
      )}
    </div>
  );
}
