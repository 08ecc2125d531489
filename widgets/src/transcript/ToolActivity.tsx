// One tool call, from its question to its result.

import { useContext, useState } from "preact/hooks";
import type { Feed } from "../client/feed";
import { useAction } from "../client/hooks";
import type { Activity } from "../client/turn";
import type { ToolFinished } from "../generated/wire";
import { usePlatform } from "../platform";
import { ApprovalsLifted } from "../plugins/essentials";
import { useSkin } from "../plugins/skin";
import { Button } from "../ui/Button";
import { Code } from "../ui/Code";
import { Fold } from "../ui/Fold";
import { Icon, type IconName } from "../ui/Icon";
import { ErrorState } from "../ui/states";
import { ApprovalCard } from "./Approval";
import { Arguments, Picture, PresentedPreview } from "./Parts";
import { describeTool, parseArguments, statusOf } from "./presenting";

const OUTPUT_PAGE_CHARACTERS = 200_000;

type Status = ToolFinished["result"]["outcome"] | "writing" | "asking" | "waiting" | "running";

const STATUSES: Record<Status, { word: string; icon?: IconName }> = {
  writing: { word: "Writing", icon: "spinner" },
  asking: { word: "Asking", icon: "shield" },
  waiting: { word: "Waiting" },
  running: { word: "Running", icon: "spinner" },
  ok: { word: "Done", icon: "check" },
  error: { word: "Failed", icon: "alert" },
  denied: { word: "Denied", icon: "close" },
  interrupted: { word: "Stopped", icon: "stop" },
  not_run: { word: "Not run", icon: "close" },
  unknown: { word: "Unknown", icon: "alert" },
};

interface Props {
  activity: Activity;
  feed: Feed;
}

/** A call that waits for its approval is never offered to a Presenter. */
export function ToolActivity({ activity, feed }: Props) {
  const skin = useSkin();
  const lifted = useContext(ApprovalsLifted);
  const { call, capability, approval } = activity;
  const status = statusOf(activity);
  const native = <ToolCard activity={activity} feed={feed} />;
  if (approval && status === "asking")
    return lifted ? native : <ApprovalCard approval={approval} />;
  const output = () => (status === "running" ? feed.live.outputs.value.get(call.id) : "");
  const snapshot = () => describeTool(activity, feed.id, output());
  return skin.draw("conversation.tool-activity", native, { keyed: capability, snapshot });
}

function ToolCard({ activity, feed }: Props) {
  const { call, capability, approval, finished } = activity;
  const status = statusOf(activity);
  const values = parseArguments(call.arguments);
  // A capability such as `code.python` or `command.bash` names the language of the first argument.
  const language = /^(?:code|command)\.(\w+)/.exec(capability)?.[1];
  const first = values?.[0]?.[1];
  const source = language && typeof first === "string" ? first : null;
  const preview = finished?.preview ?? (source === null ? approval?.preview : null);
  const images = finished?.result.content.filter((part) => part.type === "image") ?? [];
  const output = status === "running" && feed.live.outputs.value.get(call.id);
  const isDiff = preview?.language === "diff";
  const given = values ? (
    <Arguments values={values.slice(source === null ? 0 : 1)} />
  ) : (
    <Code text={call.arguments} />
  );

  return (
    <div
      class="wuu-tool"
      data-wuu-component="tool-activity"
      data-wuu-state={status}
      data-wuu-variant={capability || undefined}
    >
      <Fold
        open={
          (status !== "asking" && !!(language || preview || output)) ||
          (!!finished && status !== "ok")
        }
        summary={<Heading name={call.name} hint={source === null ? first : ""} status={status} />}
      >
        {source !== null && <Code text={source} language={language} copyable />}
        {!isDiff && given}
        {preview && <PresentedPreview preview={preview} folder={feed.session.peek()?.folder} />}
        {isDiff && <Fold summary="Exact arguments">{given}</Fold>}
        <div class="wuu-output" data-wuu-state={status}>
          {output && <Code text={output} />}
          {finished && <Result finished={finished} session={feed.id} />}
        </div>
      </Fold>
      {images.map((image) => (
        <Picture image={image} label={`Image from ${call.name}`} />
      ))}
    </div>
  );
}

/** A call that the model is still writing. */
export function DraftActivity({ name, length }: { name: string; length: number }) {
  return (
    <div class="wuu-tool" data-wuu-component="tool-activity" data-wuu-state="writing">
      <div class="wuu-tool-draft">
        <Heading name={name} hint={`${length.toLocaleString("en")} characters`} status="writing" />
      </div>
    </div>
  );
}

function Heading({ name, hint, status }: { name: string; hint: unknown; status: Status }) {
  const { word, icon } = STATUSES[status];
  return (
    <>
      <code>{name}</code>
      <span class="wuu-tool-hint">{typeof hint === "string" && hint.slice(0, 200)}</span>
      <span class="wuu-tool-status">
        {icon && <Icon name={icon} />}
        {word}
      </span>
    </>
  );
}

function Result({ finished, session }: { finished: ToolFinished; session: string }) {
  const { connection } = usePlatform();
  const reading = useAction();
  const [pages, setPages] = useState<string[]>([]);
  const { call, content } = finished.result;
  const texts = pages.length ? pages : content.flatMap((p) => (p.type === "text" ? p.text : []));
  // A line such as "[Image 1]" tells the model where a picture belongs, and people see the picture.
  const hasImages = content.some((part) => part.type === "image");
  const whole = texts.join(pages.length ? "" : "\n");
  const text = hasImages ? whole.replace(/^\[Image \d+\]$\n?/gm, "") : whole;
  const length = finished.full_length ?? 0;
  const offset = pages.length * OUTPUT_PAGE_CHARACTERS;

  async function readOn() {
    const request = { session, call, offset, limit: OUTPUT_PAGE_CHARACTERS };
    const page = await connection.deliver("sessions.output", request);
    setPages([...pages, page.text]);
  }

  return (
    <>
      {text.trim() && <Code text={text} />}
      {offset < length && (
        <Button variant="quiet" disabled={reading.busy} onClick={() => reading.run(readOn)}>
          {length - offset > OUTPUT_PAGE_CHARACTERS ? "Show more of" : "Show all"}{" "}
          {length.toLocaleString("en")} characters
        </Button>
      )}
      <ErrorState error={reading.error} />
    </>
  );
}
