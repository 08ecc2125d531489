export const PATHS = {
  add: "M8 3v10M3 8h10",
  alert: "M8 2.2l6.3 11H1.7zM8 6.5v3M8 11.3v.1",
  cell: "M2 4.5h12v7H2zM4.5 4.5v7",
  check: "M3 8.5l3.2 3.2L13 4.8",
  chevron: "M6 4l4 4-4 4",
  close: "M4 4l8 8M12 4l-8 8",
  copy: "M5.5 5.5h8v8h-8zM10.5 3.5v-1h-8v8h1",
  down: "M4 6l4 4 4-4",
  edit: "M2.5 13.5l.7-3.2 7.8-7.8 2.5 2.5-7.8 7.8zM9.5 4l2.5 2.5",
  eye: "M1.5 8S4 3.5 8 3.5 14.5 8 14.5 8 12 12.5 8 12.5 1.5 8 1.5 8zM8 6.2a1.8 1.8 0 100 3.6 1.8 1.8 0 000-3.6",
  file: "M3.5 2h6l3 3v9h-9zM9 2v3.5h3.5",
  folder: "M2 3.5h4.5L8 5h6v7.5H2z",
  fork: "M8 14V9.5L4 6V2.5M8 9.5L12 6V2.5M2.2 4.2L4 2.3l1.8 1.9M10.2 4.2L12 2.3l1.8 1.9",
  image: "M2 3h12v10H2zM2 11l3.5-3.5L9 11l2-2 3 3M10.7 6v.1",
  insert: "M2 2.5h12V7H2zM8 9.5v5M5.5 12h5",
  list: "M2.5 4h11M2.5 8h11M2.5 12h7",
  more: "M3 7.5a.5.5 0 100 1 .5.5 0 000-1M8 7.5a.5.5 0 100 1 .5.5 0 000-1M13 7.5a.5.5 0 100 1 .5.5 0 000-1",
  notebook: "M3.5 2h9v12h-9zM6 2v5l1.5-1.2L9 7V2",
  open: "M2 3h12v10H2zM6 3v10",
  refresh: "M13.3 9A5.4 5.4 0 1112.5 5M13 2v3.3H9.7",
  send: "M8 13V3M3.8 7.2L8 3l4.2 4.2",
  settings: "M2 4.5h12M2 11.5h12M5.5 2.5v4M10.5 9.5v4",
  shield: "M8 1.8l5 1.8v4.2c0 3-2 5.2-5 6.4-3-1.2-5-3.4-5-6.4V3.6z",
  spinner: "M8 2.5A5.5 5.5 0 112.5 8",
  stop: "M4.5 4.5h7v7h-7z",
  undo: "M5.5 3L2.5 6l3 3M2.5 6h7.3a3.5 3.5 0 010 7H6",
  variable: "M4 2.5c-2.5 3-2.5 8 0 11M12 2.5c2.5 3 2.5 8 0 11M6 5.5l4 5M10 5.5l-4 5",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="wuu-icon" data-wuu-variant={name} viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
