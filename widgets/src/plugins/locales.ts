// Translations. A text is its own key, so a plugin works with no locale at all.

import type { ActivePlugin } from "./generation";

export interface Locale {
  /** A language tag, such as `de` or `pt-BR`. */
  locale: string;
  messages: Readonly<Record<string, string>>;
  /** The plugin whose texts these are. */
  plugin: string;
}

declare module "./generation" {
  interface Kinds {
    locale: Locale;
  }
}

/** JupyterLab writes its language on the page. */
export const pageLocale = () => normal(document.documentElement.lang || navigator.language);

/** The closest locale wins: `pt-BR`, then `pt`. */
export function translate(plugins: readonly ActivePlugin[], plugin: string, text: string): string {
  const page = `${pageLocale()}-`;
  const fitting = plugins
    .flatMap((each) => each.added("locale"))
    .filter((each) => each.plugin === plugin && Object.hasOwn(each.messages, text))
    .filter((each) => page.startsWith(`${normal(each.locale)}-`))
    .sort((a, b) => b.locale.length - a.locale.length);
  return fitting[0]?.messages[text] ?? text;
}

export function fill(text: string, values: Readonly<Record<string, unknown>>): string {
  return text.replace(/\{(\w+)\}/g, (blank, name) => String(values[name] ?? blank));
}

const normal = (tag: string) => tag.replace("_", "-").toLowerCase();
