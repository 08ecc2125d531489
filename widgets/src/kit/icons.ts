// Icons that plugins choose by name, as strokes on a 16-pixel grid.

import { PATHS } from "../ui/Icon";

const ICONS: Record<string, string> = {
  ...PATHS,
  agents:
    "M6 3a2.2 2.2 0 100 4.4A2.2 2.2 0 006 3M1.8 13c0-5 8.4-5 8.4 0M10.5 3.2a2.2 2.2 0 010 4M12 9.6c1.4.6 2.2 1.8 2.2 3.4",
  book: "M8 4.5C6.5 3 4 3 2 3.3v9C4 12 6.5 12 8 13.5 9.5 12 12 12 14 12.3v-9C12 3 9.5 3 8 4.5v9",
  chart: "M2.5 2.5v11h11M5.5 11V8M8.5 11V4.5M11.5 11V6.5",
  "check-circle": "M8 2a6 6 0 100 12A6 6 0 008 2M5.3 8.2l1.9 1.9 3.5-4",
  circle: "M8 2.5a5.5 5.5 0 100 11 5.5 5.5 0 000-11",
  clock: "M8 2a6 6 0 100 12A6 6 0 008 2M8 4.8V8l2.2 1.5",
  grid: "M2.5 2.5h4v4h-4zM9.5 2.5h4v4h-4zM2.5 9.5h4v4h-4zM9.5 9.5h4v4h-4z",
  key: "M5 8a3 3 0 100 6 3 3 0 000-6M7.2 8.8L13.5 2.5M11 5l2 2",
  moon: "M13.5 9.5A5.8 5.8 0 116.5 2.5a4.8 4.8 0 007 7",
  pause: "M5.5 3.5v9M10.5 3.5v9",
  play: "M5 3l8 5-8 5z",
  plugin: "M2.5 5h3a1.9 1.9 0 113 0h3v3a1.9 1.9 0 110 3v3h-9v-3a1.9 1.9 0 100-3z",
  search: "M7 2.5a4.5 4.5 0 100 9 4.5 4.5 0 000-9M10.3 10.3l3.5 3.5",
  tasks: "M2 4.3l1.3 1.3L5.5 3M2 10.8l1.3 1.3 2.2-2.6M8 4.5h6M8 11h6",
  terminal: "M2 3h12v10H2zM4.5 6l2 2-2 2M8.5 10h3",
  tool: "M13.7 4.5a3.6 3.6 0 01-4.7 4L4.3 13.3a1.2 1.2 0 01-1.7-1.7L7.4 7a3.6 3.6 0 014-4.7L9.5 4.5l2 2z",
  trash: "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.6 9h6.8l.6-9",
  up: "M4 10l4-4 4 4",
  undo: "M5.5 3L2.5 6l3 3M2.5 6h7a3.5 3.5 0 010 7H7",
};

/** An icon is one of the names, or path data of its own. Any other gets the plugin icon. */
export function iconPath(icon: string): string {
  if (/^M[-\d\s.,MLHVCSQTAZ]+$/i.test(icon) && /\d/.test(icon)) return icon;
  return ICONS[Object.hasOwn(ICONS, icon) ? icon : "plugin"] as string;
}
