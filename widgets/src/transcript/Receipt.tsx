// "What the model saw": the exact request of any step of a turn.

import { useState } from "preact/hooks";
import { useQuery } from "../client/hooks";
import type { Step } from "../client/turn";
import type { ModelRequest, Receipt } from "../generated/wire";
import { usePlatform } from "../platform";
import { Button } from "../ui/Button";
import { Code } from "../ui/Code";
import { Fold } from "../ui/Fold";
import { ErrorState, LoadingState } from "../ui/states";
import { Contents } from "./Parts";

const PAGE_MESSAGES = 20;

export function ReceiptView({ session, steps }: { session: string; steps: Step[] }) {
  const { connection } = usePlatform();
  const [seq, setSeq] = useState(steps.at(-1)?.seq ?? 0);
  const { data, error } = useQuery(
    async () => ({ seq, receipt: await connection.deliver("sessions.receipt", { session, seq }) }),
    [session, seq],
  );
  return (
    <section class="wuu-receipt" data-wuu-component="receipt" aria-label="What the model saw">
      <header>
        <strong>What the model saw</strong>
        <select
          class="wuu-field"
          aria-label="Step"
          value={seq}
          onChange={(event) => setSeq(Number(event.currentTarget.value))}
        >
          {steps.map((step, i) => (
            <option value={step.seq}>Step {i + 1}</option>
          ))}
        </select>
      </header>
      <ErrorState error={error} />
      {data?.seq === seq && <Request key={seq} receipt={data.receipt} />}
      {data?.seq !== seq && !error && <LoadingState>Rebuilding the request…</LoadingState>}
    </section>
  );
}

function Request({ receipt: { provider, request, cause } }: { receipt: Receipt }) {
  const { messages, tools } = request;
  const [first, setFirst] = useState(Math.max(0, messages.length - PAGE_MESSAGES));
  return (
    <>
      <div class="wuu-label">
        {provider}:{request.model}
        {cause && ` · rebuilt: ${cause}`}
      </div>
      <Fold summary="System prompt">
        <Code text={request.system || "(empty)"} />
      </Fold>
      <Fold summary={`Tools (${tools.length})${request.allow_calls ? "" : ", not callable"}`}>
        {tools.map((tool) => (
          <Fold summary={<code>{tool.name}</code>}>
            <div class="wuu-plain">{tool.description}</div>
            <Code text={JSON.stringify(tool.parameters, null, 2)} language="json" />
          </Fold>
        ))}
      </Fold>
      {first > 0 && (
        <Button variant="quiet" onClick={() => setFirst(Math.max(0, first - PAGE_MESSAGES))}>
          Show earlier messages ({first})
        </Button>
      )}
      {messages.slice(first).map((message, i) => (
        <Fold key={first + i} summary={`${first + i + 1}. ${message.type}`} open>
          <Message message={message} />
        </Fold>
      ))}
    </>
  );
}

function Message({ message }: { message: ModelRequest["messages"][number] }) {
  switch (message.type) {
    case "user":
      return <Contents parts={message.content} label="Image sent to the model" />;
    case "tool": {
      const parts = message.results.flatMap((result) => result.content);
      return <Contents parts={parts} label="Image sent to the model" />;
    }
    case "assistant":
      return (
        <>
          {message.parts.map((part) => (
            <Code text={part.type === "tool_call" ? `${part.name} ${part.arguments}` : part.text} />
          ))}
        </>
      );
  }
}
