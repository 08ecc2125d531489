// The text of a message, with its history and the menu of suggestions.

import type { RefObject } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Icon } from "../ui/Icon";
import type { useCommands } from "./commands";
import type { Destination } from "./destination";
import { pastedFiles } from "./images";
import { type Suggestion, useSuggestions, type Word, wordAt } from "./suggestions";

interface Props {
  field: RefObject<HTMLTextAreaElement | null>;
  to: Destination;
  commands: ReturnType<typeof useCommands>;
  placeholder: string;
  /** The person's own earlier inputs, oldest first. */
  history: () => string[];
  submit: (steer: boolean) => void;
  addFiles: (files: File[]) => void;
  escape?: () => void;
}

export function Field({ field, to, commands, placeholder, history, ...on }: Props) {
  const { outbox, key } = to;
  const { text } = outbox.draft(key);
  const id = useId();
  const recalled = useRef(0);
  // Only typing opens the menu, so that a recalled message leaves the arrow keys to the history.
  const [typed, setTyped] = useState<{ text: string; word: Word | null } | null>(null);
  const [chosen, setChosen] = useState<string | null>(null);
  const word = typed?.text === text ? typed.word : null;
  const { options, note } = useSuggestions(word, to, commands);
  const active = options.find((option) => option.key === chosen) ?? options[0];
  const idOf = (option: Suggestion) => `${id}-${options.indexOf(option)}`;

  useLayoutEffect(() => {
    const area = field.current;
    if (!area) return;
    area.style.height = "auto";
    if (text && area.scrollHeight) area.style.height = `${area.scrollHeight}px`;
  }, [text]);
  useLayoutEffect(() => {
    if (active) document.getElementById(idOf(active))?.scrollIntoView({ block: "nearest" });
  }, [active?.key]);

  function onInput() {
    const { value, selectionStart } = field.current as HTMLTextAreaElement;
    outbox.write(key, { text: value });
    setTyped({ text: value, word: wordAt(value, selectionStart) });
    setChosen(null);
  }

  function choose(option: Suggestion) {
    if (!word || !field.current) return;
    if (option.item) outbox.add(key, option.item);
    field.current.setRangeText(option.text, word.start, field.current.selectionStart, "end");
    onInput();
  }

  /** Whether the menu took the key. */
  function steerMenu(name: string): boolean {
    if (!word) return false;
    // A mention that was typed out in full needs no choosing.
    const whole = options.find((option) => option.item && option.text === `@${word.query} `);
    if (name === " " && whole) choose(whole);
    else if (name === "Escape") setTyped(null);
    else if (!active) return false;
    else if (name === "ArrowUp" || name === "ArrowDown") {
      const next = options.indexOf(active) + (name === "ArrowUp" ? -1 : 1);
      setChosen(options.at(next % options.length)?.key ?? null);
    } else if (
      name === "Tab" ||
      (name === "Enter" && !(word.sign === "/" && active.label === text))
    ) {
      choose(active);
    } else return false;
    return true;
  }

  /** Walks the history, but never away from text that the person has written or changed. */
  function recall(step: 1 | -1): boolean {
    const earlier = history();
    if (text === "") recalled.current = 0;
    else if (recalled.current === 0 || text !== earlier.at(-recalled.current)) return false;
    const caret = field.current?.selectionStart;
    const toCross = step === 1 ? text.slice(0, caret) : text.slice(caret);
    const next = recalled.current + step;
    if (toCross.includes("\n") || next < 0 || next > earlier.length) return false;
    recalled.current = next;
    setTyped(null);
    outbox.write(key, { text: next === 0 ? "" : (earlier.at(-next) ?? "") });
    return true;
  }

  function take({ key: name, ctrlKey, metaKey }: KeyboardEvent): boolean {
    if (!ctrlKey && !metaKey && steerMenu(name)) return true;
    if (name === "ArrowUp" || name === "ArrowDown") return recall(name === "ArrowUp" ? 1 : -1);
    if (name === "Enter") on.submit(ctrlKey || metaKey);
    else if (name === "Escape" && on.escape) on.escape();
    else return false;
    return true;
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.isComposing || event.shiftKey) return;
    if (take(event)) event.preventDefault();
    else if (/^(Arrow|Home|End|Page|Enter)/.test(event.key)) setTyped(null);
  }

  function onPaste(event: ClipboardEvent) {
    const files = event.clipboardData ? pastedFiles(event.clipboardData) : [];
    if (files.length === 0) return;
    event.preventDefault();
    on.addFiles(files);
  }

  return (
    <>
      {word && (active || note) && (
        // biome-ignore lint/a11y/noStaticElementInteractions: It only keeps the focus in the field.
        <div
          class="wuu-suggestions"
          data-wuu-component="composer-menu"
          data-wuu-layer="menu"
          onMouseDown={(event) => event.preventDefault()}
        >
          {active && (
            <div id={id} role="listbox" aria-label={word.sign === "/" ? "Commands" : "Context"}>
              {options.map((option) => (
                // biome-ignore lint/a11y/useKeyWithClickEvents: The field takes the keys.
                <div
                  key={option.key}
                  id={idOf(option)}
                  role="option"
                  tabIndex={-1}
                  aria-selected={option === active}
                  onClick={() => choose(option)}
                >
                  {option.icon && <Icon name={option.icon} />}
                  <span class="wuu-line">{option.label}</span>
                  <span class="wuu-line wuu-label">{option.detail}</span>
                </div>
              ))}
            </div>
          )}
          {note && (
            <div class="wuu-label" role="status">
              {note}
            </div>
          )}
        </div>
      )}
      <textarea
        ref={field}
        rows={2}
        value={text}
        aria-label="Message"
        aria-autocomplete="list"
        aria-controls={active && id}
        aria-activedescendant={active && idOf(active)}
        placeholder={placeholder}
        data-wuu-component="composer-input"
        onInput={onInput}
        onKeyDown={onKeyDown}
        onPaste={onPaste}
        onClick={() => setTyped(null)}
        onBlur={() => setTyped(null)}
      />
    </>
  );
}
