// What goes along with the next message, where a person can see it and take it out.

import { useQuery } from "../client/hooks";
import { Button } from "../ui/Button";
import { Icon, type IconName } from "../ui/Icon";
import type { Item } from "./items";

export function Chips({ items, remove }: { items: readonly Item[]; remove: (item: Item) => void }) {
  if (items.length === 0) return null;
  return (
    <ul class="wuu-chips" aria-label="Attached">
      {items.map((item) => (
        <li class="wuu-chip" data-wuu-component="composer-attachment" data-wuu-variant={item.kind}>
          <Thumbnail item={item} />
          <span class="wuu-line" title={item.label}>
            {item.label}
          </span>
          <Button icon="close" title={`Remove ${item.label}`} onClick={() => remove(item)} />
        </li>
      ))}
    </ul>
  );
}

function Thumbnail({ item }: { item: Item }) {
  const { data } = useQuery(async () => {
    const parts =
      item.kind === "image" ? [await item.image] : "content" in item ? item.content : [];
    return { item, image: parts.find((part) => part.type === "image") };
  }, [item]);
  const image = data?.item === item && data.image;
  if (!image) return <Icon name={item.kind === "ready" ? "file" : item.kind} />;
  return <img src={`data:${image.media_type ?? "image/png"};base64,${image.data}`} alt="" />;
}

interface ToggleProps {
  component: string;
  icon: IconName;
  label: string;
  /** What it means while it goes along. */
  meaning: string;
  on: boolean;
  toggle: () => void;
}

/** Something that goes along by itself, until it is left out. */
export function ToggleChip({ component, icon, label, meaning, on, toggle }: ToggleProps) {
  return (
    <button
      type="button"
      class="wuu-chip"
      data-wuu-component={component}
      title={on ? `${meaning}. Click to leave it out.` : `${label} is left out. Click to add it.`}
      aria-pressed={on}
      onClick={toggle}
    >
      <Icon name={icon} />
      <span class="wuu-line">{label}</span>
      <Icon name={on ? "close" : "add"} />
    </button>
  );
}
