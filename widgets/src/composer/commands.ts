// Slash commands: the composer's own, and those of plugins.

import type { CommandResult, Session } from "../generated/wire";
import { usePlatform, useShell } from "../platform";
import { useWorkbench } from "../plugins/skin";
import { shownTurns } from "../transcript/Timeline";
import type { Destination } from "./destination";
import { MODES } from "./Pickers";
import { canResend, retry } from "./Resend";

export interface Command {
  name: string;
  description: string;
  run(text: string): Promise<CommandResult | undefined>;
}

type Offered = Command & { plugin: string };

/** A path such as `/data/sales.csv` is no command, and neither is anything after a space. */
export function parseCommand(draft: string): { name: string; text: string } | null {
  const [, name, text = ""] = /^\/([\w:-]+)(?:\s+(.*))?$/s.exec(draft) ?? [];
  return name ? { name, text: text.trim() } : null;
}

export function useCommands(to: Destination) {
  const { connection } = usePlatform();
  const workbench = useWorkbench();
  const own = useOwnCommands(to);
  const { path, binding } = to;
  const session = to.session?.id ?? null;

  async function offered(): Promise<Offered[]> {
    const listed = await connection.call("commands.list", { path, binding });
    const inRuntime = listed.map(({ plugin, command: { id, title, description } }) => ({
      plugin,
      name: id,
      description: description || title || `From ${plugin}`,
      run: (text: string) =>
        connection.call("commands.run", { plugin, command: id, text, session, path, binding }),
    }));
    const inPage = (workbench?.plugins.peek() ?? []).flatMap((plugin) =>
      plugin.added("command").map(({ id, title, description, run }) => ({
        plugin: plugin.id,
        name: id,
        description: description || title,
        run: async (text: string) => void (await run({ text, session })),
      })),
    );
    return [...inRuntime, ...inPage];
  }

  /** No plugin takes a name from another, or from the composer: it gets its own id in front. */
  async function all(): Promise<Command[]> {
    const others = await offered();
    const names = [...own, ...others].map(({ name }) => name);
    const isShared = (name: string) => names.indexOf(name) !== names.lastIndexOf(name);
    return [
      ...own,
      ...others.map((each) =>
        isShared(each.name) ? { ...each, name: `${each.plugin}:${each.name}` } : each,
      ),
    ];
  }

  async function run(name: string, text: string) {
    const named = (commands: Command[]) => commands.find((command) => command.name === name);
    const command = named(own) ?? named(await all());
    if (command) return command.run(text);
    throw new Error(`There is no command /${name}. To send it as text, put a space before it.`);
  }

  return { own, all, run };
}

function useOwnCommands({ feed, session, outbox, select, change, model }: Destination): Command[] {
  const { connection } = usePlatform();
  const shell = useShell();
  const turns = () => (feed ? shownTurns(feed) : []);

  function begun(): Session {
    if (!session) throw new Error("This command needs a session. Send a message first.");
    return session;
  }

  const commands: Record<string, [description: string, run: (text: string) => Promise<void>]> = {
    new: ["Start a new session", async () => select("")],
    fork: [
      "Go on in a copy of this session",
      async () => select((await connection.call("sessions.fork", { session: begun().id })).id),
    ],
    retry: [
      "Send your last message again, in a fork",
      async () => {
        const turn = turns().findLast(canResend);
        if (!turn) throw new Error("There is no finished turn of yours to retry.");
        await retry(connection, { session: begun().id, outbox, select }, turn);
      },
    ],
    undo: [
      "Revert the last turn's edits",
      async () => {
        const turn = turns().findLast(({ started }) => started);
        const changes = turn ? await connection.call("sessions.undo", { turn: turn.id }) : [];
        if (changes.length === 0) throw new Error("The last turn has no edits to undo.");
      },
    ],
    stop: [
      "Stop the running turn",
      async () => {
        await connection.call("sessions.stop", { session: begun().id });
      },
    ],
    mode: [
      "Set the permission mode",
      async (text) => {
        const modes = Object.keys(MODES) as Session["mode"][];
        const wanted = text.toLowerCase().replace(/[ -]/, "_");
        const mode = modes.find((each) => each === wanted);
        if (!mode) throw new Error(`Write one of these after /mode: ${modes.join(", ")}.`);
        await change({ mode });
      },
    ],
    model: [
      "Choose the model",
      async (text) => {
        const name =
          text ||
          (await shell.askText("Choose a model", "provider:name, or an alias", model ?? ""));
        if (name?.trim()) await change({ model: name.trim() });
      },
    ],
    rename: [
      "Give this session a title",
      async (text) => {
        const now = begun().title;
        const title = text || (await shell.askText("Rename session", "Title", now));
        if (title?.trim()) await change({ title: title.trim() });
      },
    ],
    settings: ["Open wuu's settings", async () => shell.openSettings()],
  };
  return Object.entries(commands).map(([name, [description, run]]) => ({
    name,
    description,
    run: (text) => run(text).then(() => undefined),
  }));
}
