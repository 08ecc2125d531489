// The UI half. Save this file under `wuu plugin dev`, and it swaps together with the runtime.

export function activate(api) {
  const { html, ui, t, useEffect } = api;
  const reading = api.signal(null);
  const failure = api.signal(null);

  async function read() {
    try {
      reading.value = await api.request("read");
      failure.value = null;
    } catch (error) {
      failure.value = error.message;
    }
  }

  /** The label is a setting, so the counter is read again when that changes. */
  function useReading() {
    useEffect(() => void read(), [api.settings.label]);
    return reading.value;
  }

  function Counter() {
    const text = useReading();
    const count = () => api.request("count_run");
    return html`
      <${ui.Page} title=${t("Developer loop")} description=${t("The count survives every swap.")}>
        <${ui.ErrorState} error=${failure.value} />
        <${ui.Card} title=${text ?? t("Loading…")}>
          <${ui.Row}>
            <${ui.Button} variant="primary" onClick=${count}>${t("Add {step}", api.settings)}<//>
          <//>
        <//>
      <//>`;
  }

  function Badge() {
    const text = useReading();
    return text && html`<${ui.Badge}>${text}<//>`;
  }

  api.on(`${api.id}/counted`, read);
  api.registerViewType({ id: "counter", render: Counter });
  api.registerSlot({ id: "badge", render: Badge });
}
