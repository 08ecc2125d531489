// An anywidget model whose state lives in the page, so that a module needs no notebook kernel.

import type { AnyModel } from "@anywidget/types";

type Listener = (...args: never[]) => void;

export class PageModel<State extends object> implements AnyModel<State> {
  readonly widget_manager = {
    get_model: (id: string) => Promise.reject(new Error(`This page holds no model ${id}.`)),
  };

  private listeners: { name: string; listener: Listener }[] = [];

  constructor(private readonly state: State) {}

  get<Key extends keyof State>(key: Key): State[Key] {
    return this.state[key];
  }

  set<Key extends keyof State>(key: Key, value: State[Key]): void {
    if (Object.is(this.state[key], value)) return;
    this.state[key] = value;
    this.emit(`change:${String(key)}`);
  }

  on(name: string, listener: Listener): void {
    this.listeners = [...this.listeners, { name, listener }];
  }

  off(name?: string | null, listener?: Listener | null): void {
    this.listeners = this.listeners.filter(
      (entry) => (name && entry.name !== name) || (listener && entry.listener !== listener),
    );
  }

  emit(name: string): void {
    for (const entry of this.listeners) if (entry.name === name) entry.listener();
  }

  // There is no other side to tell.
  save_changes(): void {}
  send(): void {}
}
