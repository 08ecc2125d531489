// The sessions that may act without asking, and the way to take that back.

import { useSessionsRevision } from "../client/hooks";
import type { Session, UpdateSession } from "../generated/wire";
import { Button, Card, EmptyState, Page, Row, Section, Text } from "../kit";
import { usePlatform } from "../platform";
import { Loaded, useResource } from "./loading";
import { SessionName } from "./SessionName";

const LOOSE_MODES: Partial<Record<Session["mode"], string>> = {
  edit: "Edits without asking",
  all: "Edits and runs anything without asking",
};

export function Permissions() {
  const { connection } = usePlatform();
  const loosened = useResource(
    () => connection.call("usage.loosened", {}),
    [useSessionsRevision()],
  );
  const update = (change: UpdateSession) =>
    loosened.after(connection.call("sessions.update", change));
  return (
    <Page
      title="Permissions"
      description="A session asks before it changes or runs anything, until you allow more. What you allow also holds for its child sessions."
    >
      <Loaded from={loosened}>
        {(sessions) => (
          <Section>
            {sessions.map((session) => (
              <Allowed key={session.id} session={session} update={update} />
            ))}
            {sessions.length === 0 && (
              <EmptyState
                title="Every session asks first"
                description="A session appears here when you loosen its mode, or allow a tool for the rest of it."
              />
            )}
          </Section>
        )}
      </Loaded>
    </Page>
  );
}

function Allowed(props: { session: Session; update: (change: UpdateSession) => unknown }) {
  const { id: session, mode, grants } = props.session;
  const revoke = (change: Partial<UpdateSession>) => () => props.update({ session, ...change });
  const loose = LOOSE_MODES[mode];
  return (
    <Card>
      <Row spread>
        <SessionName session={props.session} />
        {grants.length + Number(!!loose) > 1 && (
          <Button onClick={revoke({ grants: [], mode: loose ? "ask" : undefined })}>
            Revoke all
          </Button>
        )}
      </Row>
      {loose && (
        <Row spread>
          <Text>{loose}</Text>
          <Button title="Go back to the mode Ask" onClick={revoke({ mode: "ask" })}>
            Revoke
          </Button>
        </Row>
      )}
      {grants.map((grant) => (
        <Row key={grant} spread>
          <Text>
            Uses <code>{grant}</code> without asking
          </Text>
          <Button
            title={`Ask again for ${grant}`}
            onClick={revoke({ grants: grants.filter((other) => other !== grant) })}
          >
            Revoke
          </Button>
        </Row>
      ))}
    </Card>
  );
}
