// The budgets, the sessions that they have paused, and what has been spent.

import { useState } from "preact/hooks";
import { usePluginsRevision, useSessionsRevision } from "../client/hooks";
import type { Budgets, UsageSummary } from "../generated/wire";
import { Button, Page, Progress, Row, Section, Stack, Table, Text, TextInput } from "../kit";
import { usePlatform } from "../platform";
import { dollars } from "../ui/Usage";
import { Loaded, useResource } from "./loading";
import { usePreferences } from "./preferences";
import { SessionName } from "./SessionName";

const ROWS = 20;

const count = (number = 0) => number.toLocaleString("en");

export function Usage() {
  const { connection } = usePlatform();
  const [limit, setLimit] = useState(ROWS);
  const preferences = usePreferences();
  const summary = useResource(
    () => connection.call("usage.summary", { limit }),
    [limit, useSessionsRevision(), usePluginsRevision()],
  );
  const resume = (session: string) =>
    summary.after(connection.call("sessions.continue", { session }));

  function budget(budgets: Budgets, name: keyof Budgets) {
    const save = (typed: string) =>
      summary.after(
        preferences.save((now) => ({ budgets: { ...now.budgets, [name]: parseCount(typed) } })),
      );
    return { value: count(budgets[name]), onChange: save };
  }

  return (
    <Page title="Budgets and usage">
      <Section
        title="Budgets"
        description="A session that reaches one pauses until you continue it. A change is saved when you leave its field."
      >
        <Loaded from={preferences}>
          {({ budgets }) => (
            <Row>
              <TextInput
                label="Steps in a turn"
                description="A step is one request to the model, with its tool calls."
                {...budget(budgets, "steps_per_turn")}
              />
              <TextInput
                label="Unattended tokens a day"
                description="For turns that no person began, in all sessions together."
                {...budget(budgets, "unattended_tokens_per_day")}
              />
            </Row>
          )}
        </Loaded>
        {summary.data && <Today {...summary.data} />}
      </Section>
      <Loaded from={summary}>
        {(data) => (
          <>
            <Section title="Paused sessions">
              <Table
                label="Paused sessions"
                empty="None is paused."
                columns={["Session", "Why", ""]}
                keys={data.paused.map(({ id }) => id)}
                rows={data.paused.map((session) => [
                  <SessionName session={session} />,
                  session.pause?.message,
                  <Button onClick={() => resume(session.id)}>Continue</Button>,
                ])}
              />
            </Section>
            <Spending {...data} showMore={() => setLimit(limit * 2)} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Today({ unattended_tokens: used, unattended_allowance: allowed }: UsageSummary) {
  return (
    <Stack tight>
      <Progress label="Today's unattended tokens" value={used} max={allowed} />
      <Text>
        Unattended work has used {count(used)} of {count(allowed)} tokens today.
      </Text>
    </Stack>
  );
}

function Spending(props: UsageSummary & { showMore: () => void }) {
  const { total, spenders, unpriced, largest } = props;
  const figures = {
    Sessions: count(spenders),
    "Tokens in": count(total.input_tokens),
    "Tokens out": count(total.output_tokens),
    Cost: total.cost == null ? "Unknown" : dollars(total.cost),
  };
  const partial = unpriced > 0 && total.cost != null;
  return (
    <Section
      title="Usage"
      description="Of all the sessions that you keep on this server. Costs are estimates at list prices."
    >
      {spenders > 0 && (
        <dl class="wuu-figures">
          {Object.entries(figures).map(([name, figure]) => (
            <div>
              <dt class="wuu-label">{name}</dt>
              <dd>{figure}</dd>
            </div>
          ))}
        </dl>
      )}
      {partial && <Text variant="small">The cost leaves out models that have no list price.</Text>}
      <Table
        label="Usage by session"
        empty="No session has used a model yet."
        columns={["Session", "Tokens in", "Tokens out", "Cost"]}
        keys={largest.map(({ id }) => id)}
        rows={largest.map((session) => [
          <SessionName session={session} />,
          count(session.usage.input_tokens),
          count(session.usage.output_tokens),
          session.usage.cost == null ? "Unknown" : dollars(session.usage.cost),
        ])}
      />
      {largest.length < spenders && <Button onClick={props.showMore}>Show more</Button>}
    </Section>
  );
}

function parseCount(typed: string): number {
  const number = Number(typed.replace(/[, ](?=\d{3}(\D|$))/g, ""));
  const whole = Number.isSafeInteger(number) && !typed.includes(".");
  if (whole && number >= 1) return number;
  throw new Error("Enter a whole number of at least 1.");
}
