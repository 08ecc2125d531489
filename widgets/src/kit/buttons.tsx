import { useState } from "preact/hooks";
import { useAction } from "../client/hooks";
import { Icon } from "./content";
import { useDraft } from "./draft";
import { type Parent, part } from "./layout";
import { ErrorState } from "./states";

interface Common extends Parent {
  icon?: string;
  /** It also names a button that has only an icon. */
  title?: string;
  disabled?: boolean;
}

interface ButtonProps extends Common {
  variant?: "primary" | "secondary" | "quiet" | "danger";
  type?: "button" | "submit";
  /** A question to ask before `onClick`. */
  confirm?: string;
  busy?: boolean;
  /** Until its promise settles, the button is busy. What it throws is shown. */
  onClick?: () => unknown;
}

export function Button(props: ButtonProps) {
  const { icon, title, children, confirm, onClick } = props;
  const action = useAction();
  const [asking, setAsking] = useState(false);
  const busy = props.busy || action.busy;

  function click(event: Event) {
    // A disabled button would lose the focus, so a busy one only ignores clicks.
    if (busy) return event.preventDefault();
    setAsking(!!confirm && !asking);
    if (onClick && (!confirm || asking)) action.run(async () => onClick());
  }

  return (
    <>
      {asking && <span role="alert">{confirm}</span>}
      <button
        {...part("button")}
        class="wuu-button"
        type={props.type ?? "button"}
        data-wuu-variant={asking ? "danger" : (props.variant ?? (children ? "secondary" : "quiet"))}
        title={title}
        aria-label={children ? undefined : title}
        aria-busy={busy}
        disabled={props.disabled}
        onClick={click}
        onKeyDown={({ key }) => key === "Escape" && setAsking(false)}
      >
        {icon && <Icon name={icon} />}
        {(children || asking) && <span>{children ?? title}</span>}
      </button>
      {asking && <Button onClick={() => setAsking(false)}>Cancel</Button>}
      <ErrorState error={action.error} />
    </>
  );
}

interface ToggleProps extends Common {
  value?: boolean;
  onChange?: (value: boolean) => unknown;
}

export function ToolbarToggle({ icon, title, disabled, children, ...rest }: ToggleProps) {
  const draft = useDraft(rest.value ?? false, rest.onChange);
  return (
    <>
      <button
        {...part("toolbar-toggle")}
        class="wuu-button wuu-kit-toolbar-toggle"
        type="button"
        data-wuu-variant="quiet"
        data-wuu-state={draft.value ? "on" : "off"}
        title={title}
        aria-label={children ? undefined : title}
        aria-pressed={draft.value}
        disabled={disabled}
        onClick={() => draft.choose(!draft.value)}
      >
        {icon && <Icon name={icon} />}
        {children && <span>{children}</span>}
      </button>
      <ErrorState error={draft.error} />
    </>
  );
}
