// The question whether a call may run. It shows all of the call, and nothing in it scrolls.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useAction, useQuery } from "../client/hooks";
import type { AnswerApproval, Approval } from "../generated/wire";
import { usePlatform } from "../platform";
import { useUncovered } from "../themes/sheets";
import { Button } from "../ui/Button";
import { hasHidden, reveal } from "../ui/Code";
import { Fold } from "../ui/Fold";
import { Icon } from "../ui/Icon";
import { ErrorState } from "../ui/states";
import { Arguments, PreviewBlock, spell } from "./Parts";

export function ApprovalCard({ approval, asker }: { approval: Approval; asker?: string }) {
  const { connection } = usePlatform();
  const card = useUncovered<HTMLElement>();
  const answering = useAction();
  const [denying, setDenying] = useState(false);
  const answer = (decision: AnswerApproval["decision"], reason = "") =>
    answering.run(() =>
      connection.deliver("approvals.answer", { approval: approval.id, decision, reason }),
    );

  const { preview, tool } = approval;
  const others = Object.entries(approval.arguments).filter(([, value]) => value !== preview?.text);
  const hidden = [preview?.text ?? "", ...others.map(([, value]) => spell(value))].some(hasHidden);
  const rest = <Arguments values={others} exact />;

  return (
    <section
      ref={card}
      class="wuu-approval"
      data-wuu-approval={approval.id}
      data-wuu-component="approval"
      aria-label={`Approve ${tool}`}
    >
      <header>
        <Icon name="shield" />
        <span role="status">
          Allow <code title={`From the plugin ${approval.plugin}`}>{reveal(tool)}</code>
          {asker && ` for “${asker}”`}?
        </span>
      </header>
      {preview && <PreviewBlock preview={preview} exact />}
      {preview?.language === "diff" ? (
        <Fold summary="Exact arguments" open={hidden}>
          {rest}
        </Fold>
      ) : (
        rest
      )}
      {hidden && <p>This holds hidden characters, which are marked with their codes.</p>}
      <ErrorState error={answering.error} />
      {denying ? (
        <Denial deny={(reason) => answer("deny", reason)} back={() => setDenying(false)} />
      ) : (
        <div class="wuu-buttons">
          <Button variant="primary" disabled={answering.busy} onClick={() => answer("once")}>
            Allow once
          </Button>
          {approval.grantable && (
            <Button disabled={answering.busy} onClick={() => answer("session")}>
              Allow for this session
            </Button>
          )}
          <Button disabled={answering.busy} onClick={() => setDenying(true)}>
            Deny
          </Button>
        </div>
      )}
    </section>
  );
}

function Denial({ deny, back }: { deny: (reason: string) => void; back: () => void }) {
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => field.current?.focus(), []);
  const submit = (event: Event) => {
    event.preventDefault();
    deny(field.current?.value.trim() ?? "");
  };
  return (
    <form class="wuu-buttons" onSubmit={submit}>
      <input
        ref={field}
        class="wuu-field"
        aria-label="Reason"
        placeholder="Tell the agent why (optional)"
        onKeyDown={(event) => event.key === "Escape" && back()}
      />
      <Button type="submit" variant="primary">
        Deny
      </Button>
      <Button onClick={back}>Back</Button>
    </form>
  );
}

export function ChildApproval({ approval }: { approval: Approval }) {
  const { connection } = usePlatform();
  const { session } = approval;
  const child = useQuery(() => connection.deliver("sessions.get", { session }), [session]).data;
  return (
    <ApprovalCard approval={approval} asker={child?.title || child?.name || "a sub-session"} />
  );
}
