// An input: a person's own words, or the summary of what a plugin or the host sent.

import type { Input } from "../generated/wire";
import { Fold } from "../ui/Fold";
import { Contents } from "./Parts";

export const isOwn = (input: Input) => input.origin.kind === "user" && !input.presentation;

function senderOf({ presentation, origin }: Input): string {
  return presentation?.name || (origin.kind === "user" ? "" : origin.name || "wuu");
}

export function summaryOf(input: Input): string {
  if (input.presentation) return input.presentation.text;
  return isOwn(input) ? input.text : `A message from ${senderOf(input)}`;
}

export function InputMessage({ input }: { input: Input }) {
  const own = isOwn(input);
  const sender = senderOf(input);
  const full = <div class="wuu-plain">{input.text}</div>;
  const attachments = input.attachments?.map(({ label, content }) => (
    <Fold summary={label}>
      <Contents parts={content} label={label} />
    </Fold>
  ));
  const bubble = own || (input.presentation && input.presentation.kind !== "row");

  return (
    <div
      class="wuu-message"
      data-wuu-component="message"
      data-wuu-variant="user"
      data-wuu-state={own ? undefined : "generated"}
    >
      {bubble ? (
        <div class="wuu-bubble" data-wuu-component="message-bubble">
          {sender && <div class="wuu-label">{sender}</div>}
          <div class="wuu-plain">{summaryOf(input)}</div>
          {!own && <Fold summary="Full text">{full}</Fold>}
          {attachments}
        </div>
      ) : (
        <div class="wuu-row">
          <Fold summary={(input.presentation && sender ? `${sender}: ` : "") + summaryOf(input)}>
            {full}
            {attachments}
          </Fold>
        </div>
      )}
    </div>
  );
}
