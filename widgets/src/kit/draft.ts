// What a control shows, between what a person has entered and what its owner last gave it.

import { useRef, useState } from "preact/hooks";
import { asError } from "../client/hooks";

export interface Draft<T> {
  value: T;
  error: string | null;
  /** Keeps typing, which outlasts any new value from the owner, and even a refusal. */
  type(value: T): void;
  /** Hands the typing to the owner. */
  commit(): void;
  /** Hands over a choice at once. A refused one goes back to the owner's value. */
  choose(value: T): void;
  reset(): void;
}

/** With no `onChange`, the control keeps what was entered, as in a form. */
export function useDraft<T>(given: T, onChange?: (value: T) => unknown): Draft<T> {
  const entered = useRef<{ value: T; offered?: true } | null>(null);
  const [{ error }, show] = useState({ error: null as string | null });

  function type(value: T) {
    entered.current = { value };
    show({ error: null });
  }

  async function offer(keepIfRefused: boolean) {
    const entry = entered.current;
    if (!entry || entry.offered || !onChange) return;
    entry.offered = true;
    let refusal: string | null = null;
    try {
      await onChange(entry.value);
    } catch (thrown) {
      refusal = asError(thrown).message;
    }
    if (entered.current !== entry) return;
    entered.current = refusal !== null && keepIfRefused ? { value: entry.value } : null;
    show({ error: refusal });
  }

  return {
    value: entered.current ? entered.current.value : given,
    error,
    type,
    commit: () => offer(true),
    choose(value) {
      type(value);
      offer(false);
    },
    reset() {
      entered.current = null;
      show({ error: null });
    },
  };
}
