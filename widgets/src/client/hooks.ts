// How components read from the host and act on it.

import type { AnyModel } from "@anywidget/types";
import { useEffect, useLayoutEffect, useMemo, useState } from "preact/hooks";
import { usePlatform } from "../platform";
import { acquireFeed, type Feed } from "./feed";

const REFRESH_DELAY_MS = 150;

export function useFeed(session: string): Feed;
export function useFeed(session: string | null): Feed | null;
export function useFeed(session: string | null): Feed | null {
  const { connection } = usePlatform();
  const held = useMemo(() => (session ? acquireFeed(connection, session) : null), [session]);
  useLayoutEffect(() => held?.[1], [held]);
  return held?.[0] ?? null;
}

export interface Query<T> {
  data?: T;
  error?: string;
}

/** Asks again when `inputs` change, and keeps the last answer until the next one comes. */
export function useQuery<T>(ask: () => Promise<T>, inputs: unknown[]): Query<T> {
  const [query, setQuery] = useState<Query<T>>({});
  useEffect(() => {
    let current = true;
    ask().then(
      (data) => current && setQuery({ data }),
      (error: Error) => current && setQuery({ error: error.message }),
    );
    return () => {
      current = false;
    };
  }, inputs);
  return query;
}

export interface Action {
  run(work: () => Promise<unknown>): Promise<void>;
  busy: boolean;
  error: string | null;
}

export function useAction(): Action {
  const [state, setState] = useState({ busy: false, error: null as string | null });
  async function run(work: () => Promise<unknown>) {
    setState({ busy: true, error: null });
    try {
      await work();
      setState({ busy: false, error: null });
    } catch (error) {
      setState({ busy: false, error: asError(error).message });
    }
  }
  return { ...state, run };
}

/** A plugin may throw anything. */
export const asError = (thrown: unknown) =>
  thrown instanceof Error ? thrown : new Error(String(thrown));

/** A number that grows when any session may have changed. */
export const useSessionsRevision = () => useRevision("client.session");

/** A number that grows when plugins or settings may have changed. */
export const usePluginsRevision = () => useRevision("client.plugins_changed");

function useRevision(news: "client.session" | "client.plugins_changed"): number {
  const { connection } = usePlatform();
  const [revision, setRevision] = useState(0);
  useEffect(() => {
    const unmounted = new AbortController();
    let timer: number | undefined;
    const changed = () => {
      if (timer !== undefined) return;
      timer = setTimeout(() => {
        timer = undefined;
        setRevision((last) => last + 1);
      }, REFRESH_DELAY_MS);
    };
    connection.on(news, changed, unmounted.signal);
    connection.onOpen(changed, unmounted.signal);
    return () => unmounted.abort();
  }, []);
  return revision;
}

export function useTrait<State extends object, Key extends keyof State & string>(
  model: AnyModel<State>,
  key: Key,
): [State[Key], (value: State[Key]) => void] {
  const [value, setValue] = useState(() => model.get(key));
  useLayoutEffect(() => {
    const changed = () => setValue(model.get(key));
    model.on(`change:${key}`, changed);
    return () => model.off(`change:${key}`, changed);
  }, [model, key]);
  const save = (next: State[Key]) => {
    model.set(key, next);
    model.save_changes();
  };
  return [value, save];
}
