import type { Session } from "../generated/wire";
import { titleOf } from "../panel/sessionMenu";
import type { SessionFacts } from "./targets";

/** What many snapshots say of their session. */
export function factsOf(session?: Session | null): SessionFacts {
  if (!session) return { session: null, title: "New session", busy: false };
  return { session: session.id, title: titleOf(session), busy: !!session.running };
}
