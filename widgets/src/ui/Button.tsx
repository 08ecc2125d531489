import type { ComponentChildren, ComponentProps } from "preact";
import { useState } from "preact/hooks";
import { usePlatform } from "../platform";
import { Icon, type IconName } from "./Icon";

type Props = Pick<
  ComponentProps<"button">,
  "onClick" | "disabled" | "type" | "aria-pressed" | "aria-expanded" | "aria-haspopup"
> & {
  variant?: "primary" | "secondary" | "quiet";
  icon?: IconName;
  /** It also names a button that has only an icon. */
  title?: string;
  component?: string;
  children?: ComponentChildren;
};

export function Button({ variant, icon, component, children, ...rest }: Props) {
  return (
    <button
      type="button"
      class="wuu-button"
      data-wuu-component={component}
      data-wuu-variant={variant ?? (children ? "secondary" : "quiet")}
      aria-label={children ? undefined : rest.title}
      {...rest}
    >
      {icon && <Icon name={icon} />}
      {children && <span>{children}</span>}
      {children && rest["aria-haspopup"] && <Icon name="down" />}
    </button>
  );
}

const COPIED_MS = 1500;

export function CopyButton({ text, title }: { text: string; title: string }) {
  const [copied, setCopied] = useState(false);
  const { copy: copyAnywhere } = usePlatform();
  // Browsers keep the clipboard from pages that are served over plain HTTP.
  if (!navigator.clipboard && !copyAnywhere) return null;
  async function copy() {
    await (navigator.clipboard ? navigator.clipboard.writeText(text) : copyAnywhere?.(text));
    setCopied(true);
    setTimeout(() => setCopied(false), COPIED_MS);
  }
  return <Button icon={copied ? "check" : "copy"} title={title} onClick={copy} />;
}
