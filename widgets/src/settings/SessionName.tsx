// A session in a table that spans workspaces.

import type { Session } from "../generated/wire";
import { SessionLink, Stack, Text } from "../kit";
import { titleOf } from "../panel/sessionMenu";

export function SessionName({ session }: { session: Session }) {
  const facts = [
    `In ${session.workspace.split(/[\\/]/).at(-1)}`,
    session.visibility === "plugin" && `private to ${session.owner}`,
    session.archived && "archived",
  ];
  return (
    <Stack tight>
      <SessionLink session={session.id}>{titleOf(session)}</SessionLink>
      <Text variant="small">{facts.filter(Boolean).join(" · ")}</Text>
    </Stack>
  );
}
