// A turn as a cell's output.

import { useEffect } from "preact/hooks";
import { useAction, useFeed, useQuery } from "../client/hooks";
import { hasEnded } from "../client/turn";
import { usePlatform } from "../platform";
import { InWorkspace } from "../plugins/skin";
import { Button } from "../ui/Button";
import { ConnectionNotice, ErrorState, LoadingState, Notice } from "../ui/states";
import { ChildApprovals, Turn } from "./Turn";

interface Props {
  session: string;
  turn: string;
  /** Hears whether the turn is out of reach, so that its plain form can stand in. */
  onUnavailable: (unavailable: boolean) => void;
}

export function CellTurn({ session, turn: id, onUnavailable }: Props) {
  const { connection, showSession } = usePlatform();
  const feed = useFeed(session);
  const stopping = useAction();
  const watching = feed.session.value !== null;
  const loading = useQuery(async () => watching && feed.loadTurn(id), [feed, id, watching]);

  const turns = feed.turns.value;
  const turn = turns.get(feed.steered.value.get(id) ?? id);
  const failure = feed.failure.value;
  const error = failure?.missing ? "This server does not have the session." : failure?.message;
  const lost = connection.status.value === "lost";
  const unavailable = !!(error || loading.error || (lost && !turn?.input));
  useEffect(() => onUnavailable(unavailable), [unavailable]);

  if (error || loading.error) return <Notice variant="info">{error || loading.error}</Notice>;
  if (!turn?.input) return lost ? <ConnectionNotice /> : <LoadingState>Loading…</LoadingState>;

  const ended = hasEnded(turn);
  const stop = () => stopping.run(() => connection.deliver("sessions.cancel", { turn: turn.id }));
  const actions = (
    <>
      {showSession && (
        <Button icon="open" title="Show in the wuu panel" onClick={() => showSession(session)} />
      )}
      {!ended && (
        <Button variant="quiet" icon="stop" disabled={turn.stopping} onClick={stop}>
          Stop
        </Button>
      )}
    </>
  );
  return (
    // Without this, the notebook would take Enter on a button for a command of its own.
    <div class="wuu-stack" data-lm-suppress-shortcuts>
      <InWorkspace path={feed.session.value?.workspace ?? null} session={feed.session.value}>
        <Turn turn={turn} feed={feed} actions={actions} />
      </InWorkspace>
      {!ended && <ChildApprovals feed={feed} />}
      {!ended && <ConnectionNotice />}
      <ErrorState error={stopping.error} />
    </div>
  );
}
