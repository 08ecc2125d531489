// One session with its composer. With no session, the first message makes one.

import type { RefObject } from "preact";
import { useState } from "preact/hooks";
import type { Feed } from "../client/feed";
import { useAction, useQuery } from "../client/hooks";
import type { Session, UpdateSession, WorkspaceInfo } from "../generated/wire";
import { usePlatform, useShell } from "../platform";
import { isOwn } from "../transcript/InputMessage";
import { shownTurns, Timeline } from "../transcript/Timeline";
import { Button } from "../ui/Button";
import { ConnectionNotice, EmptyState, ErrorState, LoadingState } from "../ui/states";
import { UsageLabel } from "../ui/Usage";
import { Paused, Queue, ReadOnly } from "./Banners";
import { Composer } from "./Composer";
import type { Outbox } from "./outbox";
import { DriverPicker, ModelPicker, ModePicker } from "./Pickers";

type Choices = Pick<Session, "model" | "mode"> & { driver: string | null };

const DEFAULTS: Choices = { model: null, mode: "ask", driver: null };

interface Props {
  feed: Feed | null;
  outbox: Outbox;
  field: RefObject<HTMLTextAreaElement | null>;
  select: (session: string) => void;
}

export function Conversation({ feed, outbox, field, select }: Props) {
  const { connection } = usePlatform();
  const shell = useShell();
  const action = useAction();
  const [choices, setChoices] = useState(DEFAULTS);
  const [leftOut, setLeftOut] = useState<string | null>(null);

  const key = feed?.id ?? "";
  const session = feed?.session.value;
  const notebook = shell.notebook.value ?? session?.binding.notebook ?? null;
  const attached = notebook === leftOut ? null : notebook;
  const path = session?.workspace ?? notebook ?? shell.folder();
  const catalog = useQuery(
    () => connection.deliver("catalog.describe", { path }),
    [path, connection.status.value],
  );
  const workspace = catalog.data;
  const { model, mode } = session ?? choices;
  const draft = outbox.drafts.value[key] ?? "";
  const turns = feed ? shownTurns(feed) : [];
  const running = turns.findLast(({ state }) => state === "running");

  function change(update: Omit<UpdateSession, "session"> | Pick<Choices, "driver">) {
    if (feed) return connection.call("sessions.update", { ...update, session: feed.id });
    return setChoices({ ...choices, ...update });
  }

  function submit(if_running: "queue" | "steer") {
    const binding: Session["binding"] = attached ? { notebook: attached } : {};
    const created = (id: string) => {
      select(id);
      setChoices(DEFAULTS);
    };
    const start = { ...choices, path: notebook ?? shell.folder(), binding };
    outbox.write(key, "");
    outbox.send(feed?.id ?? outbox.create(start, created), { text: draft, if_running, binding });
  }

  const stop = (turn: string) => action.run(() => connection.deliver("sessions.cancel", { turn }));
  const readOnly = session && (session.read_only || session.visibility === "plugin");

  return (
    <section class="wuu-conversation" data-wuu-component="conversation-pane">
      {feed && (!session || feed.failure.value) ? (
        <Opening feed={feed} startAnew={() => select("")} />
      ) : feed && (turns.length > 0 || feed.childApprovals.value.length > 0) ? (
        <Timeline key={key} feed={feed} />
      ) : (
        <Welcome workspace={model ? undefined : workspace} notebook={attached} />
      )}
      <div class="wuu-column wuu-dock">
        <ConnectionNotice />
        {session && !readOnly && <Paused session={session} action={action} />}
        <Queue feed={feed} outbox={outbox} action={action} />
        <ErrorState error={outbox.error.value ?? action.error ?? catalog.error} />
        {readOnly && <ReadOnly session={session} workspace={workspace} />}
        {!readOnly && !feed?.failure.value?.missing && (
          <Composer
            field={field}
            draft={draft}
            history={turns.flatMap(({ input }) => (input && isOwn(input) ? input.text : []))}
            setDraft={(text) => outbox.write(key, text)}
            submit={submit}
            stop={running && (() => stop(running.id))}
            context={
              notebook && (
                <Button
                  variant="quiet"
                  icon="notebook"
                  component="composer-notebook"
                  title={attached ? `The agent works in ${notebook}` : `${notebook} is left out`}
                  aria-pressed={!!attached}
                  onClick={() => setLeftOut(attached)}
                >
                  {basename(notebook)}
                </Button>
              )
            }
            toolbar={
              <>
                <ModePicker mode={mode} grants={session?.grants ?? []} change={change} />
                <ModelPicker
                  model={model}
                  workspace={workspace}
                  change={(model) => change({ model })}
                />
                {!feed && workspace && (
                  <DriverPicker
                    driver={choices.driver}
                    workspace={workspace}
                    change={(driver) => change({ driver })}
                  />
                )}
                {session && <UsageLabel usage={session.usage} of="session" />}
              </>
            }
          />
        )}
      </div>
    </section>
  );
}

const basename = (path: string) => path.split(/[/\\]/).at(-1);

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
  return (
    <div class="wuu-centre">
      {workspace?.default_model === null ? (
        <EmptyState title="Set up a model">
          <p class="wuu-setup" data-wuu-component="setup">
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
