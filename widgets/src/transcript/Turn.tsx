// A turn: its input, all that followed from it, and how it ended.

import { useComputed } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Feed } from "../client/feed";
import { useAction } from "../client/hooks";
import { hasEnded, type Item, type TurnView } from "../client/turn";
import { Resend, useResend } from "../composer/Resend";
import type { Input } from "../generated/wire";
import { usePlatform } from "../platform";
import { useSkin } from "../plugins/skin";
import type { Actions, ItemSnapshot } from "../plugins/targets";
import { Button, CopyButton } from "../ui/Button";
import { Fold } from "../ui/Fold";
import { ErrorState, LoadingState, Notice } from "../ui/states";
import { UsageLabel } from "../ui/Usage";
import { ChildApproval } from "./Approval";
import { InputMessage, summaryOf } from "./InputMessage";
import { describeEvent, presentItem } from "./presenting";
import { ReceiptView } from "./Receipt";
import { StepView, textOf } from "./Step";

interface Props {
  turn: TurnView;
  feed: Feed;
  /** Buttons to put beside the turn's own. */
  actions?: ComponentChildren;
}

export function Turn({ turn, feed, actions }: Props) {
  const { connection, showSession } = usePlatform();
  const action = useAction();
  const resend = useResend(turn);
  const [inspecting, setInspecting] = useState(false);
  const ended = hasEnded(turn);
  const steps = turn.items.filter((item) => item.kind === "step");
  const answer = textOf(steps.findLast((step) => !step.aside)?.reply, "text");

  const changes = steps.flatMap((step) => step.activities).filter((a) => a.finished?.undoable);
  const undoable = ended && changes.length > turn.undone.filter((c) => c.reverted !== false).length;
  const undo = () => connection.call("sessions.undo", { turn: turn.id });

  async function fork() {
    const session = await connection.call("sessions.fork", { session: feed.id, turn: turn.id });
    showSession?.(session.id);
  }

  return (
    <article class="wuu-turn" data-wuu-component="turn" data-wuu-state={turn.state}>
      {turn.input && (
        <PresentedInput id={turn.id} input={turn.input} feed={feed} actions={resend} />
      )}
      {turn.items.map((item) => (
        <ItemView
          key={item.seq}
          item={item}
          turn={turn}
          feed={feed}
          current={!ended && item === steps.at(-1)}
        />
      ))}
      <Progress turn={turn} />
      {turn.undone.length > 0 && (
        <Notice variant="info" component="undone">
          {[
            ...new Set(turn.undone.map(({ text }) => text)),
            "Variables were not rolled back.",
          ].join("\n")}
        </Notice>
      )}
      <footer class="wuu-actions" data-wuu-component="message-actions">
        {ended && answer && <CopyButton text={answer} title="Copy the answer" />}
        <Resend turn={turn} />
        {ended && turn.started && showSession && (
          <Button
            icon="fork"
            title="Fork from this turn"
            disabled={action.busy}
            onClick={() => action.run(fork)}
          />
        )}
        {steps.length > 0 && (
          <Button
            icon="eye"
            title="What the model saw"
            aria-expanded={inspecting}
            onClick={() => setInspecting(!inspecting)}
          />
        )}
        {undoable && (
          <Button
            variant="quiet"
            icon="undo"
            disabled={action.busy}
            onClick={() => action.run(undo)}
          >
            Undo
          </Button>
        )}
        {actions}
        <UsageLabel usage={turn.usage} of="turn" />
      </footer>
      <ErrorState error={action.error} />
      {inspecting && <ReceiptView session={feed.id} steps={steps} />}
    </article>
  );
}

interface ItemProps {
  item: Item;
  turn: TurnView;
  feed: Feed;
  current: boolean;
}

export function ItemView({ item, turn, feed, current }: ItemProps) {
  const skin = useSkin();
  if (item.kind === "step") return <StepView step={item} feed={feed} current={current} />;
  if (item.kind === "steer") return <Steering id={item.turn} feed={feed} />;
  const native = (
    <div class="wuu-row" data-wuu-component="event-row" data-wuu-variant={item.variant}>
      {item.detail ? (
        <Fold summary={item.text}>
          <div class="wuu-plain">{item.detail}</div>
        </Fold>
      ) : (
        <div class="wuu-plain">{item.text}</div>
      )}
    </div>
  );
  const { event, seq, text } = item;
  if (!event) return native;
  return presentItem(skin, `${event.plugin}/${event.name}`, native, () => ({
    id: `${seq}-event`,
    session: feed.id,
    kind: "event",
    text,
    attachments: [],
    ...describeEvent(event, turn),
  }));
}

interface InputProps {
  id: string;
  input: Input;
  feed: Feed;
  actions?: Actions<"conversation.item">;
}

function PresentedInput({ id, input, feed, actions }: InputProps) {
  const describe = (): ItemSnapshot => ({
    id,
    session: feed.id,
    kind: "user",
    status: "complete",
    text: summaryOf(input),
    attachments: input.attachments?.map(({ label }) => ({ label })) ?? [],
  });
  return presentItem(useSkin(), "user", <InputMessage input={input} />, describe, actions);
}

function Steering({ id, feed }: { id: string; feed: Feed }) {
  const input = useComputed(() => feed.turns.value.get(id)?.input).value;
  return input ? <PresentedInput id={id} input={input} feed={feed} /> : null;
}

function Progress({ turn }: { turn: TurnView }) {
  switch (turn.state) {
    case "queued":
      return <LoadingState>Waiting for its turn…</LoadingState>;
    case "running":
      if (turn.stopping) return <LoadingState>Stopping…</LoadingState>;
      return turn.items.length === 0 ? <LoadingState>Starting…</LoadingState> : null;
    case "failed":
      return <ErrorState error={turn.error || "The turn failed."} />;
    case "interrupted":
      return <Notice variant="info">{turn.error || "Stopped."}</Notice>;
    case "discarded":
      return <div class="wuu-row">{turn.error || "Cancelled before it ran."}</div>;
    case "completed":
      return null;
  }
}

export function ChildApprovals({ feed }: { feed: Feed }) {
  return (
    <>
      {feed.childApprovals.value.map((approval) => (
        <ChildApproval key={approval.id} approval={approval} />
      ))}
    </>
  );
}
