// Where a person writes to the agent.

import type { RefObject } from "preact";
import { useRef, useState } from "preact/hooks";
import { factsOf } from "../plugins/facts";
import { Slot, Target } from "../plugins/skin";
import { isOwn, summaryOf } from "../transcript/InputMessage";
import { shownTurns } from "../transcript/Timeline";
import { Button } from "../ui/Button";
import { Notice } from "../ui/states";
import { UsageLabel } from "../ui/Usage";
import { type Composing, useComposing } from "./actions";
import { Chips, ToggleChip } from "./Chips";
import type { Destination } from "./destination";
import { Field } from "./Field";
import { labelOf, textItem } from "./items";
import { DriverPicker, ModelPicker, ModePicker } from "./Pickers";
import { queuedTurns } from "./Queue";

interface Props {
  to: Destination;
  field: RefObject<HTMLTextAreaElement | null>;
}

export const basename = (path: string) => path.split(/[/\\]/).at(-1) ?? path;

export function Composer({ to, field }: Props) {
  const composing = useComposing(to);
  const { feed, session, outbox, key, workspace, mode, model, change } = to;
  const { draft, stop, stopEditing } = composing;
  const facts = () => factsOf(session);
  const setDraft = { "set-draft": (text: string) => outbox.write(key, { text: String(text) }) };
  const actions = {
    ...setDraft,
    "add-attachment": (label: string, text: string) =>
      outbox.add(key, textItem(String(label), String(text))),
    submit: () => composing.submit(),
    stop,
  };

  function snapshot() {
    const items = (feed ? shownTurns(feed) : []).flatMap((turn) => turn.items);
    const steps = items.filter((item) => item.kind === "step");
    return {
      ...facts(),
      draft: draft.text,
      attachments: draft.items.map(({ label }) => ({ label })),
      queue: queuedTurns(feed).map(({ id, input }) => ({ id, text: summaryOf(input) })),
      mode,
      model: model ?? workspace?.default_model ?? null,
      context: steps.findLast((s) => s.reply && !s.aside)?.reply?.usage?.input_tokens ?? null,
    };
  }

  return (
    <>
      <Slot name="composer.above" snapshot={facts} actions={setDraft} />
      {outbox.reply.value && (
        <Notice
          variant="info"
          component="command-reply"
          action={<Button icon="close" title="Dismiss" onClick={() => outbox.hush()} />}
        >
          {outbox.reply.value}
        </Notice>
      )}
      {stopEditing && (
        <Notice
          variant="info"
          component="composer-editing"
          action={<Button onClick={stopEditing}>Cancel</Button>}
        >
          Sending this forks the session. Cells, files and variables stay as they are now.
        </Notice>
      )}
      <div
        class="wuu-composer"
        data-wuu-component="composer"
        data-wuu-state={stop ? "busy" : "idle"}
      >
        <Target name="conversation.composer" snapshot={snapshot} actions={actions}>
          <Box to={to} field={field} composing={composing} />
        </Target>
        {/* No plugin replaces this, so the permission mode is always in sight. */}
        <div class="wuu-composer-toolbar" data-wuu-component="composer-toolbar">
          <ModePicker mode={mode} grants={session?.grants ?? []} change={change} />
          <ModelPicker model={model} workspace={workspace} change={(model) => change({ model })} />
          {!feed && workspace && (
            <DriverPicker
              driver={to.driver}
              workspace={workspace}
              change={(driver) => change({ driver })}
            />
          )}
          <Target name="composer.toolbar" snapshot={facts} actions={setDraft} />
          {session && <UsageLabel usage={session.usage} of="session" />}
        </div>
      </div>
    </>
  );
}

function Box({ to, field, composing }: Props & { composing: Composing }) {
  const { feed, outbox, offered, notebook } = to;
  const { draft, ready, selection, stop, addFiles } = composing;
  const [over, setOver] = useState(false);
  const picker = useRef<HTMLInputElement>(null);
  const queues = stop && !draft.editing;

  function history() {
    const shown = [...(feed?.turns.value.values() ?? [])].flatMap(({ id, input, position }) =>
      input && isOwn(input) && input.text.trim() ? { id, text: input.text, position } : [],
    );
    const texts = shown.sort((a, b) => a.position - b.position).map(({ text }) => text);
    return texts.filter((text, at) => text !== texts[at - 1]);
  }

  /** Buttons hand the focus back to the text. */
  function act(action: () => unknown) {
    action();
    field.current?.focus();
  }

  function onDrag(event: DragEvent) {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    setOver(event.type === "dragover");
    if (event.type === "drop") act(() => addFiles([...(event.dataTransfer?.files ?? [])]));
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: A button does what dropping does.
    <div
      class="wuu-composer-box"
      data-wuu-component="composer-box"
      data-wuu-state={over ? "dropping" : undefined}
      onDragOver={onDrag}
      onDragLeave={onDrag}
      onDrop={onDrag}
    >
      <Chips items={draft.items} remove={(item) => act(() => outbox.remove(item))} />
      <Field
        field={field}
        to={to}
        commands={composing.commands}
        placeholder={
          stop
            ? "Queue a message, or steer this turn"
            : "Ask about your data. @ adds context, / runs a command"
        }
        history={history}
        submit={composing.submit}
        addFiles={addFiles}
        escape={composing.stopEditing}
      />
      <div class="wuu-composer-row">
        {offered && (
          <ToggleChip
            component="composer-notebook"
            icon="notebook"
            label={basename(offered)}
            meaning={`The agent works in ${offered}`}
            on={!!notebook}
            toggle={to.toggleNotebook}
          />
        )}
        {notebook && selection && (
          <ToggleChip
            component="composer-selection"
            icon="cell"
            label={labelOf(selection)}
            meaning={
              selection.text || selection.cells.length > 1
                ? "What you have selected goes along"
                : "The agent is told which cell you are at"
            }
            on={composing.selectionOn}
            toggle={composing.toggleSelection}
          />
        )}
        <div class="wuu-composer-buttons">
          <input
            ref={picker}
            type="file"
            accept="image/*"
            multiple
            hidden
            onChange={({ currentTarget: input }) => {
              act(() => addFiles([...(input.files ?? [])]));
              input.value = "";
            }}
          />
          <Button icon="image" title="Add an image" onClick={() => picker.current?.click()} />
          {queues && ready && (
            <Button
              title="Add this to the running turn (Ctrl+Enter)"
              onClick={() => act(() => composing.submit(true))}
            >
              Steer
            </Button>
          )}
          {stop && <Button variant="secondary" icon="stop" title="Stop" onClick={stop} />}
          {(!stop || ready) && (
            <Button
              variant="primary"
              icon="send"
              component="composer-send"
              title={queues ? "Queue" : "Send"}
              disabled={!ready}
              onClick={() => act(() => composing.submit())}
            />
          )}
        </div>
      </div>
    </div>
  );
}
