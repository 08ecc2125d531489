// What a page reads from the host, and reads again after each change that it makes.

import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Query } from "../client/hooks";
import { Button, ErrorState, LoadingState } from "../kit";

export interface Resource<T> extends Query<T> {
  reload(): Promise<void>;
  /** Settles when the page shows the outcome, so that no control jumps back to its old value. */
  after<R>(change: Promise<R>): Promise<R>;
}

/** A failure keeps the last answer, and with it whatever has been typed into the page. */
export function useResource<T>(ask: () => Promise<T>, inputs: unknown[]): Resource<T> {
  const [query, setQuery] = useState<Query<T>>({});
  const order = useRef({ asked: 0, shown: 0 }).current;

  async function reload() {
    const number = ++order.asked;
    const answer: Query<T> = await ask().then(
      (data) => ({ data }),
      (error: Error) => ({ error: error.message }),
    );
    if (number < order.shown) return;
    order.shown = number;
    setQuery(({ data }) => ({ data, ...answer }));
  }

  useEffect(() => void reload(), inputs);
  return { ...query, reload, after: (change) => change.finally(reload) };
}

export function Loaded<T>(props: { from: Resource<T>; children: (data: T) => ComponentChildren }) {
  const { data, error, reload } = props.from;
  return (
    <>
      <ErrorState error={error}>
        <Button onClick={reload}>Try again</Button>
      </ErrorState>
      {data === undefined ? !error && <LoadingState /> : props.children(data)}
    </>
  );
}
