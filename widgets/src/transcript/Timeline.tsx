// The scrolling transcript of a session.

import { useContext, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { type Feed, isLoose } from "../client/feed";
import { useAction } from "../client/hooks";
import type { TurnView } from "../client/turn";
import { ApprovalsLifted } from "../plugins/essentials";
import { factsOf } from "../plugins/facts";
import { useSkin } from "../plugins/skin";
import { Button } from "../ui/Button";
import { ErrorState } from "../ui/states";
import { summaryOf } from "./InputMessage";
import { isAsking } from "./presenting";
import { StepApprovals, textOf } from "./Step";
import { ChildApprovals, ItemView, Turn } from "./Turn";

const NEAR_END_PIXELS = 24;

/** Queued inputs wait beside the composer, and steering ones are inside the turn they joined. */
export function shownTurns(feed: Feed): TurnView[] {
  return [...feed.turns.value.values()]
    .filter((turn) => isLoose(turn) || (turn.input && turn.state !== "queued"))
    .filter((turn) => turn.position > feed.loadedAfter.value && !feed.steered.value.has(turn.id))
    .sort((a, b) => a.position - b.position);
}

/** Under a plugin that covers the transcript, its approvals follow outside of it. */
export function Timeline({ feed }: { feed: Feed }) {
  const skin = useSkin();
  const covered = skin.covers("conversation.timeline");
  const snapshot = () => ({ ...factsOf(feed.session.value), turns: shownTurns(feed).map(outline) });
  return (
    <>
      <ApprovalsLifted.Provider value={covered}>
        {skin.draw("conversation.timeline", <Transcript feed={feed} />, { snapshot })}
      </ApprovalsLifted.Provider>
      {covered && <OpenApprovals feed={feed} />}
    </>
  );
}

const stepsOf = (turn: TurnView) => turn.items.filter((item) => item.kind === "step");

function outline(turn: TurnView) {
  const answer = textOf(stepsOf(turn).findLast((step) => !step.aside)?.reply, "text");
  return {
    id: turn.id,
    status: turn.state,
    input: turn.input ? summaryOf(turn.input) : "",
    answer,
  };
}

function OpenApprovals({ feed }: { feed: Feed }) {
  const steps = [...feed.turns.value.values()].flatMap(stepsOf);
  const asking = steps.filter(({ activities }) => activities.some(isAsking));
  if (asking.length + feed.childApprovals.value.length === 0) return null;
  return (
    <div class="wuu-column wuu-lifted">
      {asking.map((step) => (
        <StepApprovals key={step.seq} step={step} />
      ))}
      <ChildApprovals feed={feed} />
    </div>
  );
}

function Transcript({ feed }: { feed: Feed }) {
  const lifted = useContext(ApprovalsLifted);
  const { viewport, content, away, toEnd, keepPlace, onScroll } = useScrolling();
  const loading = useAction();
  const turns = shownTurns(feed);
  const open = (feed.session.value?.approvals ?? 0) + feed.childApprovals.value.length;
  const asking = open > 0 && !lifted;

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
          {!lifted && <ChildApprovals feed={feed} />}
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
    return turn.items.map((item) => (
      <ItemView item={item} turn={turn} feed={feed} current={false} />
    ));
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
