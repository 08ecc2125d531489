// Finding a session.

import { useState } from "preact/hooks";
import { useQuery, useSessionsRevision } from "../client/hooks";
import type { ListSessions, Session } from "../generated/wire";
import { usePlatform, useShell } from "../platform";
import { factsOf } from "../plugins/facts";
import { Slot, Target } from "../plugins/skin";
import { Button } from "../ui/Button";
import { ConnectionNotice, EmptyState, ErrorState, LoadingState } from "../ui/states";
import { sessionMenu, titleOf } from "./sessionMenu";

const PAGE_SESSIONS = 50;

const SHELVES = {
  Recent: { request: {}, empty: "No sessions yet" },
  Archived: { request: { archived: true }, empty: "Nothing is archived" },
  Private: { request: { scope: "private" }, empty: "No plugin has a private session" },
} satisfies Record<string, { request: ListSessions; empty: string }>;

type Shelf = keyof typeof SHELVES;
type Found = readonly { session: Session; excerpt?: string }[];

interface Props {
  selected: string | null;
  select: (session: string) => void;
}

export function SessionList({ selected, select }: Props) {
  const { connection } = usePlatform();
  const [shelf, setShelf] = useState<Shelf>("Recent");
  const [typed, setTyped] = useState("");
  const [limit, setLimit] = useState(PAGE_SESSIONS);
  const query = typed.trim();

  const { data, error } = useQuery<Found>(async () => {
    if (query) return connection.deliver("sessions.search", { query, limit });
    const request = { ...SHELVES[shelf].request, limit };
    return (await connection.deliver("sessions.list", request)).map((session) => ({ session }));
  }, [shelf, query, limit, useSessionsRevision()]);

  const here = () => ({ session: selected || null });
  const snapshot = () => ({
    ...here(),
    sessions: (data ?? []).map(({ session }) => ({ ...factsOf(session), session: session.id })),
  });

  return (
    <nav
      class="wuu-sessions"
      data-wuu-component="sidebar"
      data-wuu-layer="navigation"
      aria-label="Sessions"
    >
      <Slot name="sidebar.primary" snapshot={here} />
      <Target name="sidebar" snapshot={snapshot} actions={{ activate: select }}>
        <div class="wuu-stack wuu-finder">
          <input
            class="wuu-field"
            type="search"
            aria-label="Search sessions"
            placeholder="Search sessions"
            value={typed}
            onInput={(event) => setTyped(event.currentTarget.value)}
          />
          {!query && (
            <div class="wuu-shelves">
              {(Object.keys(SHELVES) as Shelf[]).map((name) => (
                <Button
                  variant="quiet"
                  aria-pressed={name === shelf}
                  onClick={() => setShelf(name)}
                >
                  {name}
                </Button>
              ))}
            </div>
          )}
          <ConnectionNotice />
          <ErrorState error={error} />
          {!data && !error && <LoadingState>Loading sessions…</LoadingState>}
        </div>
        <div class="wuu-scroll">
          {data?.length === 0 && (
            <EmptyState title={query ? "Nothing matches" : SHELVES[shelf].empty} />
          )}
          <ul>
            {data?.map(({ session, excerpt }) => (
              <Row key={session.id} {...{ session, excerpt, selected, select }} />
            ))}
          </ul>
          {data?.length === limit && (
            <Button variant="quiet" onClick={() => setLimit(limit + PAGE_SESSIONS)}>
              Show more
            </Button>
          )}
        </div>
      </Target>
      <Slot name="sidebar.footer" snapshot={here} />
    </nav>
  );
}

function Row({ session, excerpt, selected, select }: Props & Found[number]) {
  const { connection } = usePlatform();
  const shell = useShell();
  const state = stateOf(session);
  const title = titleOf(session);
  const facts = [
    ago(session.updated),
    session.title && session.name,
    session.owner,
    session.forked_from && "fork",
  ];
  return (
    <li data-wuu-component="session" data-wuu-state={state?.[0]}>
      <button
        type="button"
        aria-current={session.id === selected}
        onClick={() => select(session.id)}
      >
        <span class="wuu-line">{title}</span>
        {excerpt && <span class="wuu-line wuu-muted">{excerpt}</span>}
        <span class="wuu-line wuu-label">
          {state && <strong>{state[1]} · </strong>}
          {facts.filter(Boolean).join(" · ")}
        </span>
      </button>
      <Button
        icon="more"
        title={`Actions for ${title}`}
        aria-haspopup="menu"
        onClick={(event) =>
          shell.menu(event.currentTarget, sessionMenu(session, connection, shell))
        }
      />
    </li>
  );
}

function stateOf(session: Session): [state: string, words: string] | null {
  if (session.approvals > 0) return ["asking", "Needs approval"];
  if (session.running) return ["running", "Running"];
  return session.pause && session.pause.reason !== "stopped" ? ["paused", "Paused"] : null;
}

function ago(time: number): string {
  const minutes = Math.floor((Date.now() / 1000 - time) / 60);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)} h ago`;
  return new Date(time * 1000).toLocaleDateString(undefined, { dateStyle: "medium" });
}
