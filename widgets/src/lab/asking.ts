// A notification for each session whose question is nowhere on screen.

import type { JupyterFrontEnd, JupyterFrontEndPlugin } from "@jupyterlab/application";
import { Notification } from "@jupyterlab/apputils";
import type { Connection } from "../client/connection";
import type { Approval, Session } from "../generated/wire";
import { titleOf } from "../panel/sessionMenu";
import { pageConnection } from "./connection";

/** A question that a program answers, or that is just being drawn, is over sooner than this. */
const LOOK_MS = 1000;
const TITLE_CHARACTERS = 50;

interface Question {
  approval: Approval;
  /** Where it is answered: a child's question appears in the topmost session. */
  top: Session;
  /** It stays after the person has dismissed it, so that they are not told twice. */
  notification?: string;
}

class Questions {
  private readonly asking = new Map<string, { question?: Question }>();
  private timer?: number;

  constructor(
    private readonly connection: Connection,
    private readonly open: (session: string) => unknown,
  ) {
    const forever = new AbortController().signal;
    connection.on("client.session", (news) => this.hear(news.session, news.deleted), forever);
    // A failure here is shown by whatever the person opens.
    connection.onOpen(() => this.catchUp().catch(() => {}), forever);
  }

  private async catchUp(): Promise<void> {
    const sessions = await this.connection.call("sessions.list", {});
    for (const session of sessions) this.hear(session);
    for (const session of this.asking.keys()) {
      this.hear(await this.connection.call("sessions.get", { session }));
    }
  }

  private hear(session: Session, deleted = false): void {
    const entry = this.asking.get(session.id);
    if (!entry && session.approvals === 0) return;
    withdraw(entry?.question, session.approvals === 0 || deleted);
    if (session.approvals === 0 || deleted) this.asking.delete(session.id);
    else this.read(session, { ...entry }).catch(() => {});
  }

  private async read(session: Session, entry: { question?: Question }): Promise<void> {
    this.asking.set(session.id, entry);
    const open = await this.connection.call("approvals.list", { session: session.id });
    let top = session;
    while (top.parent) top = await this.connection.call("sessions.get", { session: top.parent });
    const approval = open.find((each) => each.session === session.id);
    if (this.asking.get(session.id) !== entry || approval?.id === entry.question?.approval.id)
      return;
    withdraw(entry.question, true);
    entry.question = approval && { approval, top };
    this.timer ??= setInterval(() => this.look(), LOOK_MS);
  }

  /** Many things move a question into or out of sight, and none of them says so. */
  private look(): void {
    for (const { question } of this.asking.values()) {
      if (!question) continue;
      if (isOnScreen(question.approval)) withdraw(question, true);
      else question.notification ??= this.notify(question);
    }
    if (this.asking.size > 0) return;
    clearInterval(this.timer);
    this.timer = undefined;
  }

  private notify({ approval, top }: Question): string {
    const whole = titleOf(top);
    const title = whole.length > TITLE_CHARACTERS ? `${whole.slice(0, TITLE_CHARACTERS)}…` : whole;
    return Notification.warning(`“${title}” asks to use ${approval.tool}.`, {
      autoClose: false,
      actions: [{ label: "Open session", callback: () => this.open(top.id) }],
    });
  }
}

function withdraw(question: Question | undefined, over: boolean): void {
  if (!over || !question?.notification) return;
  Notification.dismiss(question.notification);
  question.notification = undefined;
}

/** A panel that is scrolled away from its question says so itself. */
function isOnScreen({ id }: Approval): boolean {
  return [...document.querySelectorAll(`[data-wuu-approval="${CSS.escape(id)}"]`)].some((card) => {
    const { top, bottom, width } = card.getBoundingClientRect();
    const frame = card.closest(".jp-Notebook")?.getBoundingClientRect();
    const shown = width > 0 && card.checkVisibility({ opacityProperty: true });
    return shown && (!frame || (bottom > frame.top && top < frame.bottom));
  });
}

export const askingPlugin: JupyterFrontEndPlugin<void> = {
  id: "wuu-jupyter:asking",
  description: "Tells a person when a session that is not on screen needs an answer.",
  autoStart: true,
  activate(app: JupyterFrontEnd) {
    const open = (session: string) => app.commands.execute("wuu:open", { session });
    app.restored.then(() => new Questions(pageConnection(app.serviceManager.serverSettings), open));
  },
};
