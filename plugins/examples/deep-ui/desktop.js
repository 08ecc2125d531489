// A Surface wrapper: it adds a strip, and leaves the conversation itself to `fallback`.

const STYLE = `
.deep-gauge {
  display: flex;
  align-items: center;
  gap: 3px;
  padding: var(--wuu-space-unit) calc(var(--wuu-space-unit) * 2.5);
  border-bottom: var(--wuu-border-subtle);
  color: var(--wuu-color-text-muted);

  span {
    flex: none;
    margin-right: auto;
  }

  i {
    flex: 0 1 18px;
    height: 6px;
    border-radius: var(--wuu-radius-control);
    background: var(--wuu-color-border-strong);
  }

  [data-wuu-state="completed"] {
    background: var(--wuu-color-accent);
  }

  [data-wuu-state="failed"] {
    background: var(--wuu-color-danger);
  }
}`;

export function activate({ html, t, registerStyle, registerSurface }) {
  function Gauge({ snapshot: { turns }, fallback }) {
    const done = turns.filter(({ status }) => status === "completed").length;
    const mark = ({ id, status, input }) =>
      html`<i key=${id} title=${input} data-wuu-state=${status} />`;
    return html`
      <div class="deep-gauge">
        <span>${t("{done} of {all} answered", { done, all: turns.length })}</span>
        ${turns.map(mark)}
      </div>
      ${fallback}`;
  }

  registerStyle(STYLE);
  registerSurface({ id: "gauge", render: Gauge });
}
