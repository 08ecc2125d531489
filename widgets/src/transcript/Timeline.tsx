// The scrolling transcript of a session.

import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { type Feed, isLoose } from "../client/feed";
import { useAction } from "../client/hooks";
import type { TurnView } from "../client/turn";
import { Button } from "../ui/Button";
import { ErrorState } from "../ui/states";
import { ChildApprovals, ItemView, Turn } from "./Turn";

const NEAR_END_PIXELS = 24;

/** Queued inputs wait beside the composer, and steering ones are inside the turn they joined. */
export function shownTurns(feed: Feed): TurnView[] {
  return [...feed.turns.value.values()]
    .filter((turn) => isLoose(turn) || (turn.input && turn.state !== "queued"))
    .filter((turn) => turn.position > feed.loadedAfter.value && !feed.steered.value.has(turn.id))
    .sort((a, b) => a.position - b.position);
}

export function Timeline({ feed }: { feed: Feed }) {
  const { viewport, content, away, toEnd, keepPlace, onScroll } = useScrolling();
  const loading = useAction();
  const turns = shownTurns(feed);
  const asking = (feed.session.value?.approvals ?? 0) + feed.childApprovals.value.length > 0;

  async function loadEarlier() {
    keepPlace();
    await feed.loadEarlier();
  }

  return (
    <div class="wuu-timeline" data-wuu-component="timeline">
      <section ref={viewport} class="wuu-scroll" aria-label="Conversation" onScroll={onScroll}>
        <div ref={content} class="wuu-column">
          {feed.loadedAfter.value > 0 && (
            <Button disabled={loading.busy} onClick={() => loading.run(loadEarlier)}>
              Load earlier turns
            </Button>
          )}
          <ErrorState error={loading.error} />
          {turns.map((turn) => (
            <Entry key={turn.id} turn={turn} feed={feed} />
          ))}
          <ChildApprovals feed={feed} />
        </div>
      </section>
      {away && (
        <Button icon="down" variant={asking ? "primary" : "secondary"} onClick={toEnd}>
          {asking ? "Approval needed" : "Latest"}
        </Button>
      )}
    </div>
  );
}

/** Draws again only when its own turn has changed. */
function Entry({ turn, feed }: { turn: TurnView; feed: Feed }) {
  return useMemo(() => {
    if (!isLoose(turn)) return <Turn turn={turn} feed={feed} />;
    return turn.items.map((item) => <ItemView item={item} feed={feed} current={false} />);
  }, [turn, feed]);
}

/** Follows the end as the content grows, until the reader scrolls up. */
function useScrolling() {
  const viewport = useRef<HTMLElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const place = useRef({ following: true, top: 0, fromEnd: null as number | null }).current;
  const [away, setAway] = useState(false);

  function settle() {
    const view = viewport.current;
    if (!view) return;
    if (place.fromEnd !== null) view.scrollTop = view.scrollHeight - place.fromEnd;
    else if (place.following) view.scrollTop = view.scrollHeight;
    place.fromEnd = null;
    place.top = view.scrollTop;
  }

  useLayoutEffect(() => {
    const observer = new ResizeObserver(settle);
    for (const element of [viewport.current, content.current]) element && observer.observe(element);
    return () => observer.disconnect();
  }, []);

  function onScroll() {
    const view = viewport.current;
    if (!view) return;
    const atEnd = view.scrollHeight - view.scrollTop - view.clientHeight < NEAR_END_PIXELS;
    place.following = atEnd || (place.following && view.scrollTop >= place.top);
    place.top = view.scrollTop;
    setAway(!place.following);
  }

  function toEnd() {
    place.following = true;
    settle();
  }

  function keepPlace() {
    const view = viewport.current;
    if (view) place.fromEnd = view.scrollHeight - view.scrollTop;
  }

  return { viewport, content, away, toEnd, keepPlace, onScroll };
}
