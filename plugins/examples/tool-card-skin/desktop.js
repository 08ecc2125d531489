// A Presenter that knows only the public snapshot of a call. plugin.json says where it goes.

const STYLE = `
.terminal-card {
  overflow: hidden;
  border: var(--wuu-border-subtle);
  border-radius: var(--wuu-radius-panel);
  background: color-mix(in srgb, var(--wuu-color-accent) 8%, #0c0c10);
  box-shadow: var(--wuu-elevation-panel);
  color: #f2f2f2;
  color-scheme: dark;

  > div {
    display: flex;
    align-items: baseline;
    gap: 1ch;
    padding: calc(var(--wuu-space-unit) * 1.5) calc(var(--wuu-space-unit) * 2.5);
  }

  code {
    flex: 1;
    font-weight: 700;
    overflow-wrap: anywhere;
    white-space: pre-wrap;
  }

  pre {
    max-height: 16em;
    margin: 0;
    padding: calc(var(--wuu-space-unit) * 1.5) calc(var(--wuu-space-unit) * 2.5);
    overflow: auto;
    border-top: 1px dashed color-mix(in srgb, currentcolor 35%, transparent);
  }

  &[data-wuu-state="error"] {
    border-left: 4px solid var(--wuu-color-danger);
  }
}`;

export function activate(api) {
  const { html, t } = api;
  const WORDS = { waiting: "Waiting", running: "Running…", ok: "Done", error: "Failed" };

  function Terminal({ snapshot, fallback }) {
    const { version, status, output, result, error, truncated } = snapshot;
    const command = snapshot.arguments?.command;
    // The native card says more about a denied call, and can fetch the rest of a long output.
    if (version !== 1 || typeof command !== "string" || !WORDS[status] || truncated)
      return fallback;
    const text = result ?? error ?? output;
    return html`
      <div class="terminal-card" data-wuu-state=${status}>
        <div>
          <span aria-hidden="true">$</span>
          <code>${command}</code>
          <small>${t(WORDS[status])}</small>
        </div>
        ${text && html`<pre tabindex="0">${text}</pre>`}
      </div>`;
  }

  api.registerStyle(STYLE);
  api.registerPresenter({ id: "terminal", render: Terminal });
  api.registerLocale({
    locale: "de",
    messages: { Waiting: "Wartet", "Running…": "Läuft…", Done: "Fertig", Failed: "Gescheitert" },
  });
}
