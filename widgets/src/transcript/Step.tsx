// One model request: its reasoning, its answer and its calls, live or settled.

import { useEffect, useState } from "preact/hooks";
import type { Feed } from "../client/feed";
import type { Step } from "../client/turn";
import type { Reply, StepFailed } from "../generated/wire";
import { Markdown } from "../markdown/Markdown";
import { Fold } from "../ui/Fold";
import { LoadingState, Notice } from "../ui/states";
import { DraftActivity, ToolActivity } from "./ToolActivity";

const STOPS: Partial<Record<NonNullable<Reply["stop"]>, string>> = {
  length: "The answer was cut off at the model's output limit.",
  refusal: "The model declined to go on.",
  other: "The model stopped before it finished.",
};

interface Props {
  step: Step;
  feed: Feed;
  /** It is the latest step of a running turn. */
  current: boolean;
}

export function StepView({ step, feed, current }: Props) {
  const { reply, failure } = step;
  if (failure) return <Failure failure={failure} current={current} />;
  const live = current && !reply ? feed.live.step.value : null;
  if (step.aside) return live && <LoadingState>Working in the background…</LoadingState>;

  const text = live?.text ?? textOf(reply, "text");
  const reasoning = live?.reasoning ?? textOf(reply, "reasoning");
  const drafts = Object.values(live?.calls ?? {});
  const thinking = !!live && !text && drafts.length === 0;
  const stop = reply?.stop && STOPS[reply.stop];

  return (
    <>
      {reasoning && (
        <div class="wuu-row" data-wuu-component="reasoning">
          <Fold summary={thinking ? <span class="wuu-pulse">Thinking…</span> : "Reasoning"}>
            <Markdown text={reasoning} streaming={!!live} />
          </Fold>
        </div>
      )}
      {thinking && !reasoning && <LoadingState>Waiting for the model…</LoadingState>}
      {text.trim() && (
        <div
          class="wuu-message"
          data-wuu-component="message"
          data-wuu-variant="agent"
          data-wuu-state={live ? "streaming" : "complete"}
        >
          <Markdown text={text} streaming={!!live} />
        </div>
      )}
      {stop && <Notice variant="warning">{stop}</Notice>}
      {drafts.length + step.activities.length > 0 && (
        <div class="wuu-stack" data-wuu-component="process">
          {drafts.map(({ name, arguments: written }) => (
            <DraftActivity name={name} length={written.length} />
          ))}
          {step.activities.map((activity) => (
            <ToolActivity key={activity.call.id} activity={activity} feed={feed} />
          ))}
        </div>
      )}
    </>
  );
}

export function textOf(reply: Reply | undefined, type: "text" | "reasoning"): string {
  const texts = reply?.parts.map((part) => (part.type === type ? part.text : ""));
  return texts?.filter(Boolean).join("\n\n") ?? "";
}

function Failure({ failure, current }: { failure: StepFailed; current: boolean }) {
  // With no retry, the turn's end or the next step says what came of it.
  if (failure.retry_at == null) return null;
  if (current) {
    return (
      <Notice variant="warning" component="retry">
        {failure.error} <Countdown until={failure.retry_at} />
      </Notice>
    );
  }
  return (
    <div class="wuu-row" data-wuu-component="event-row" data-wuu-variant="step.failed">
      <Fold summary={`Attempt ${failure.attempt ?? 1} failed`}>
        <div class="wuu-plain">{failure.error}</div>
      </Fold>
    </div>
  );
}

function Countdown({ until }: { until: number }) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 250);
    return () => clearInterval(timer);
  }, []);
  const seconds = Math.ceil(until - now / 1000);
  return <strong aria-live="off">Trying again{seconds > 0 ? ` in ${seconds} s.` : "…"}</strong>;
}
