// The top of a panel. Its menu leads back to the default UI, and so is no part of the Presenter.

import type { Session } from "../generated/wire";
import { type MenuItem, usePlatform, useShell } from "../platform";
import { factsOf } from "../plugins/facts";
import { Target, useWorkbench } from "../plugins/skin";
import type { Workbench } from "../plugins/workbench";
import { useUncovered } from "../themes/sheets";
import { Button } from "../ui/Button";
import { sessionMenu } from "./sessionMenu";

interface Props {
  session?: Session | null;
  title: string;
  listing: boolean;
  toggleListing: () => void;
  select: (session: string) => void;
}

export function Header({ session, title, listing, toggleListing, select }: Props) {
  const { connection } = usePlatform();
  const shell = useShell();
  const workbench = useWorkbench();
  const menu = (): MenuItem[] => [
    ...(session
      ? sessionMenu(session, connection, shell)
      : [{ label: "Open in a Tab", run: () => shell.openTab("") }]),
    ...(workbench ? (["separator", recovery(workbench)] as const) : []),
  ];
  const tabs = [
    { id: "sessions", title: "Sessions", active: listing },
    { id: "conversation", title, active: !listing },
  ];
  const actions = {
    "select-tab": (id: string) =>
      tabs.some((tab) => tab.id === id && !tab.active) && toggleListing(),
    "close-tab": (id: string) => (id === "sessions" ? listing && toggleListing() : select("")),
  };

  return (
    <header class="wuu-header" data-wuu-component="conversation-header">
      <div class="wuu-heading">
        <Target
          name="header.conversation"
          snapshot={() => ({ ...factsOf(session), tabs })}
          actions={actions}
        >
          <Button icon="list" title="Sessions" aria-expanded={listing} onClick={toggleListing} />
          <h2 class="wuu-line" title={title}>
            {title}
          </h2>
          <Button icon="add" title="New session" onClick={() => select("")} />
        </Target>
      </div>
      <div ref={useUncovered<HTMLDivElement>()} class="wuu-buttons">
        <Button icon="settings" title="Settings" onClick={() => shell.openSettings()} />
        <Button
          icon="more"
          title="More actions"
          aria-haspopup="menu"
          onClick={(event) => shell.menu(event.currentTarget, menu())}
        />
      </div>
    </header>
  );
}

function recovery(workbench: Workbench): MenuItem {
  return workbench.appearance.peek().default_ui
    ? { label: "Use Plugins' UI Again", run: () => workbench.choose({ default_ui: false }) }
    : { label: "Restore Default UI", run: () => workbench.restoreDefaultUi() };
}
