// Draws the driver's events: the plan as a checklist that fills in, and a heading for each step.

const STYLE = `
.plan-steps {
  display: grid;
  gap: var(--wuu-space-unit);
  margin: 0;
  padding: 0;

  li {
    display: grid;
    grid-template-columns: 16px 1fr;
    gap: calc(var(--wuu-space-unit) * 1.5);
    color: var(--wuu-color-text-muted);
    overflow-wrap: anywhere;
  }

  [aria-current] {
    color: var(--wuu-color-text);
    font-weight: 600;
  }

  span:first-child {
    display: grid;
    place-items: center;
    height: 1lh;
  }

  [data-wuu-state="done"] span:first-child {
    color: var(--wuu-color-success);
  }
}

.plan-step {
  padding-left: calc(var(--wuu-space-unit) * 2);
  border-left: 3px solid var(--wuu-color-accent);
  overflow-wrap: anywhere;
}`;

/** The model writes its plan in Markdown, and a checklist has no use for the emphasis. */
const plain = (step) => step.replaceAll(/\*\*|`/g, "");

export function activate({ id, html, t, ui, registerPresenter, registerStyle }) {
  function Plan({ snapshot: { event, events, status } }) {
    const { steps } = event.data;
    const begun = events.findLast(({ name }) => name === "step")?.data.number ?? 0;
    const done = status === "completed" ? steps.length : Math.max(begun - 1, 0);
    const summary = t("{done} of {total} done", { done, total: steps.length });

    function line(step, index) {
      const current = index === done && begun > 0 && status === "running";
      const state = index < done ? "done" : current ? "current" : "pending";
      const mark =
        state === "done"
          ? html`<span role="img" aria-label=${t("Done")}><${ui.Icon} name="check" /></span>`
          : html`<span>${index + 1}</span>`;
      return html`
        <li data-wuu-state=${state} aria-current=${current ? "step" : undefined}>
          ${mark}<span>${plain(step)}</span>
        </li>`;
    }

    return html`
      <${ui.Card} title=${t("Plan")} actions=${html`<${ui.Badge}>${summary}<//>`}>
        <ol class="plan-steps">${steps.map(line)}</ol>
      <//>`;
  }

  function Step({ snapshot: { event } }) {
    return html`
      <div class="plan-step">
        <strong>${t("Step {number} of {total}:", event.data)}</strong> ${plain(event.data.step)}
      </div>`;
  }

  const present = (name, title, render) =>
    registerPresenter({
      id: name,
      title,
      target: "conversation.item",
      key: `${id}/${name}`,
      render,
    });

  registerStyle(STYLE);
  present("planned", "Checklist", Plan);
  present("step", "Step heading", Step);
}
