// Labelled controls. Each works by itself with `onChange`, or in a Form under its `name`.

import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { useDraft } from "./draft";
import { useFormField } from "./Form";
import { part, uniqueId } from "./layout";

interface Props<T> {
  label: string;
  /** Keep the label for screen readers alone. */
  hideLabel?: boolean;
  description?: string;
  error?: string | null;
  name?: string;
  value?: T;
  disabled?: boolean;
  required?: boolean;
  /** For text, this is called on Enter and on leaving the field. What it throws is shown. */
  onChange?: (value: T) => unknown;
}

interface TextProps extends Props<string> {
  placeholder?: string;
  /** Called for each keystroke. */
  onInput?: (value: string) => unknown;
  monospace?: boolean;
}

function useField<T>(kind: string, props: Props<T>, empty: T) {
  const { label, description, name, disabled, required } = props;
  const id = useMemo(uniqueId, []);
  const draft = useDraft(props.value ?? empty, props.onChange);
  useFormField(name, draft);
  const error = draft.error ?? props.error;
  const control = {
    id,
    name,
    disabled,
    required,
    "aria-invalid": !!error,
    "aria-describedby": description || error ? `${id}-notes` : undefined,
  };
  const frame = (element: ComponentChildren) => (
    <div {...part(kind)} class={`wuu-kit-field wuu-kit-${kind}`}>
      <label for={id} class={props.hideLabel ? "wuu-kit-unseen" : undefined}>
        {label}
      </label>
      {element}
      {(description || error) && (
        <div id={`${id}-notes`} class="wuu-label">
          {description}
          {error && <div role="alert">{error}</div>}
        </div>
      )}
    </div>
  );
  return { draft, control, frame };
}

function useText(kind: string, props: TextProps) {
  const { draft, control, frame } = useField(kind, props, "");
  const text = {
    ...control,
    class: "wuu-field",
    "data-wuu-variant": props.monospace ? "monospace" : undefined,
    spellcheck: !props.monospace,
    placeholder: props.placeholder,
    value: draft.value,
    onInput({ currentTarget }: { currentTarget: { value: string } }) {
      draft.type(currentTarget.value);
      props.onInput?.(currentTarget.value);
    },
    onChange: draft.commit,
  };
  return { text, frame };
}

export function TextInput(props: TextProps & { type?: "text" | "password" | "number" | "search" }) {
  const { text, frame } = useText("text-input", props);
  // Told only "off", a browser would still fill in the password of the Jupyter server.
  const autocomplete = props.type === "password" ? "new-password" : "off";
  return frame(
    <input {...text} type={props.type as "text"} step="any" autocomplete={autocomplete} />,
  );
}

export function TextArea(props: TextProps & { rows?: number }) {
  const { text, frame } = useText("text-area", props);
  function submitOnChord(event: KeyboardEvent & { currentTarget: HTMLTextAreaElement }) {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.currentTarget.form?.requestSubmit();
  }
  return frame(<textarea {...text} rows={props.rows ?? 4} onKeyDown={submitOnChord} />);
}

export function Checkbox(props: Props<boolean>) {
  const { draft, control, frame } = useField("checkbox", props, false);
  return frame(
    <input
      {...control}
      type="checkbox"
      checked={draft.value}
      onChange={({ currentTarget }) => draft.choose(currentTarget.checked)}
    />,
  );
}

type Option = string | { value: string; label: string };

export function Select(props: Props<string> & { options: readonly Option[] }) {
  const options = props.options.map((each) =>
    typeof each === "string" ? { value: each, label: each } : each,
  );
  const { draft, control, frame } = useField("select", props, options[0]?.value ?? "");
  // A value that is no longer on offer is still what the owner has, so it is what shows.
  const known = options.some(({ value }) => value === draft.value);
  return frame(
    <select
      {...control}
      class="wuu-field"
      value={draft.value}
      onChange={({ currentTarget }) => draft.choose(currentTarget.value)}
    >
      {!known && <option value={draft.value}>{draft.value}</option>}
      {options.map(({ value, label }) => (
        <option value={value}>{label}</option>
      ))}
    </select>,
  );
}
