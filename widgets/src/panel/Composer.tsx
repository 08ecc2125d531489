// Where a person writes to the agent.

import type { ComponentChildren, RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Button } from "../ui/Button";

interface Props {
  field: RefObject<HTMLTextAreaElement | null>;
  draft: string;
  /** The person's own earlier inputs, oldest first. */
  history: string[];
  setDraft: (text: string) => void;
  submit: (mode: "queue" | "steer") => void;
  /** Given while a turn runs. */
  stop?: () => void;
  /** What goes along with the text. */
  context: ComponentChildren;
  toolbar: ComponentChildren;
}

export function Composer({
  field,
  draft,
  history,
  setDraft,
  submit,
  stop,
  context,
  toolbar,
}: Props) {
  const recalled = useRef(0);
  const ready = draft.trim() !== "";

  useLayoutEffect(() => {
    const area = field.current;
    if (!area) return;
    area.style.height = "auto";
    if (draft && area.scrollHeight) area.style.height = `${area.scrollHeight}px`;
  }, [draft]);

  /** Walks the history, but never away from text that the person has written or changed. */
  function recall(event: KeyboardEvent, step: 1 | -1) {
    if (draft === "") recalled.current = 0;
    else if (recalled.current === 0 || draft !== history.at(-recalled.current)) return;
    const caret = field.current?.selectionStart;
    const toCross = step === 1 ? draft.slice(0, caret) : draft.slice(caret);
    const next = recalled.current + step;
    if (toCross.includes("\n") || next < 0 || next > history.length) return;
    event.preventDefault();
    recalled.current = next;
    setDraft(next === 0 ? "" : (history.at(-next) ?? ""));
  }

  function send(mode: "queue" | "steer") {
    if (ready) submit(mode);
    field.current?.focus();
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.isComposing || event.shiftKey) return;
    if (event.key === "Enter") {
      event.preventDefault();
      send(stop && (event.ctrlKey || event.metaKey) ? "steer" : "queue");
    } else if (event.key === "ArrowUp" || event.key === "ArrowDown") {
      recall(event, event.key === "ArrowUp" ? 1 : -1);
    }
  }

  return (
    <div class="wuu-composer" data-wuu-component="composer" data-wuu-state={stop ? "busy" : "idle"}>
      <div class="wuu-composer-box">
        <textarea
          ref={field}
          rows={2}
          value={draft}
          aria-label="Message"
          placeholder={stop ? "Queue a message, or steer this turn" : "Ask about your data"}
          data-wuu-component="composer-input"
          onInput={(event) => setDraft(event.currentTarget.value)}
          onKeyDown={onKeyDown}
        />
        <div class="wuu-composer-row">
          <div class="wuu-composer-context">{context}</div>
          {stop && ready && (
            <Button title="Add this to the running turn (Ctrl+Enter)" onClick={() => send("steer")}>
              Steer
            </Button>
          )}
          {stop && <Button variant="secondary" icon="stop" title="Stop" onClick={stop} />}
          {(!stop || ready) && (
            <Button
              variant="primary"
              icon="send"
              component="composer-send"
              title={stop ? "Queue" : "Send"}
              disabled={!ready}
              onClick={() => send("queue")}
            />
          )}
        </div>
      </div>
      <div class="wuu-composer-toolbar" data-wuu-component="composer-toolbar">
        {toolbar}
      </div>
    </div>
  );
}
