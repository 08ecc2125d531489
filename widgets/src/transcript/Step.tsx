// One model request: its reasoning, its answer and its calls, live or settled.

import type { ComponentChildren } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import type { Feed } from "../client/feed";
import type { Step } from "../client/turn";
import type { Reply, StepFailed } from "../generated/wire";
import { Markdown } from "../markdown/Markdown";
import { ApprovalsLifted } from "../plugins/essentials";
import { useSkin } from "../plugins/skin";
import { Fold } from "../ui/Fold";
import { LoadingState, Notice } from "../ui/states";
import { ApprovalCard } from "./Approval";
import { describeTool, isAsking, presentItem } from "./presenting";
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
  const skin = useSkin();
  const { reply, failure } = step;
  if (failure) return <Failure failure={failure} current={current} />;
  const live = current && !reply ? feed.live.step.value : null;
  if (step.aside) return live && <LoadingState>Working in the background…</LoadingState>;

  const text = live?.text ?? textOf(reply, "text");
  const reasoning = live?.reasoning ?? textOf(reply, "reasoning");
  const drafts = Object.values(live?.calls ?? {});
  const thinking = !!live && !text && drafts.length === 0;
  const stop = reply?.stop && STOPS[reply.stop];
  const present = (kind: "agent" | "reasoning", words: string, native: ComponentChildren) =>
    presentItem(skin, kind, native, () => ({
      id: `${step.seq}-${kind}`,
      session: feed.id,
      kind,
      status: live ? "streaming" : "complete",
      text: words,
      attachments: [],
    }));

  return (
    <>
      {reasoning &&
        present(
          "reasoning",
          reasoning,
          <div class="wuu-row" data-wuu-component="reasoning">
            <Fold summary={thinking ? <span class="wuu-pulse">Thinking…</span> : "Reasoning"}>
              <Markdown text={reasoning} streaming={!!live} />
            </Fold>
          </div>,
        )}
      {thinking && !reasoning && <LoadingState>Waiting for the model…</LoadingState>}
      {text.trim() &&
        present(
          "agent",
          text,
          <div
            class="wuu-message"
            data-wuu-component="message"
            data-wuu-variant="agent"
            data-wuu-state={live ? "streaming" : "complete"}
          >
            <Markdown text={text} streaming={!!live} />
          </div>,
        )}
      {stop && <Notice variant="warning">{stop}</Notice>}
      {drafts.length + step.activities.length > 0 && (
        <Process step={step} feed={feed} reasoning={reasoning}>
          {drafts.map(({ name, arguments: written }) => (
            <DraftActivity name={name} length={written.length} />
          ))}
          {step.activities.map((activity) => (
            <ToolActivity key={activity.call.id} activity={activity} feed={feed} />
          ))}
        </Process>
      )}
    </>
  );
}

type ProcessProps = Omit<Props, "current"> & { reasoning: string; children: ComponentChildren };

/** A step's calls. Under a plugin that covers them, their approvals follow outside of it. */
function Process({ step, feed, reasoning, children }: ProcessProps) {
  const skin = useSkin();
  const liftedFurther = useContext(ApprovalsLifted);
  const { activities } = step;
  const native = (
    <div class="wuu-stack" data-wuu-component="process">
      {children}
    </div>
  );
  const drawn = skin.draw("conversation.process", native, {
    snapshot: () => ({
      id: `${step.seq}-process`,
      session: feed.id,
      status: step.reply && activities.every(({ finished }) => finished) ? "complete" : "running",
      reasoning,
      tools: activities.map((activity) => describeTool(activity, feed.id)),
    }),
  });
  if (liftedFurther || !skin.covers("conversation.process")) return drawn;
  return (
    <>
      <ApprovalsLifted.Provider value>{drawn}</ApprovalsLifted.Provider>
      <StepApprovals step={step} />
    </>
  );
}

export function StepApprovals({ step }: { step: Step }) {
  const open = step.activities.filter(isAsking).flatMap(({ approval }) => approval ?? []);
  return open.map((approval) => <ApprovalCard key={approval.id} approval={approval} />);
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
