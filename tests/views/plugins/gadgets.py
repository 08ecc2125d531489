"""Views that are widgets."""
# ruff: noqa: E501

import os

from wuu_widgets import ui

BYTES = """
export default {
  render({ model, el, experimental }) {
    const sum = (view) => new Uint8Array(view.buffer).reduce((a, b) => a + b, 0);
    const [send, ask, out] = ["button", "button", "output"].map((tag) => document.createElement(tag));
    const show = () => (out.value = `${model.get("data").byteLength} bytes, sum ${sum(model.get("data"))}`);
    send.textContent = "Send bytes";
    send.onclick = () => {
      model.set("data", new DataView(new Uint8Array(5_000_000).fill(1).buffer));
      model.save_changes();
    };
    ask.textContent = "Reverse";
    ask.onclick = async () => {
      const buffers = [new Uint8Array([9, 1, 2, 255]).subarray(1)];
      const [word, [bytes]] = await experimental.invoke("reverse", "abc", { buffers });
      out.value = `${word} ${new Uint8Array(bytes.buffer)}`;
    };
    model.on("change:data", show);
    show();
    el.append(send, ask, out);
  },
};
"""


def setup(ctx):
    @ui.view(ctx, area="page", title="Draw")
    def draw(view):
        from drawdata import ScatterWidget

        def make():
            canvas = ScatterWidget()
            canvas.observe(lambda _: view.refresh(), "data")
            return canvas

        canvas = view.keep("canvas", make)
        return ui.Page(ui.Text(f"Python has {len(canvas.data)} points"), canvas)

    @ui.view(ctx, area="page", title="Controls")
    def controls():
        import ipywidgets as widgets

        slider = widgets.IntSlider(description="Size")
        colour = widgets.Dropdown(options=["red", "green"], description="Colour")
        button, label = widgets.Button(description="Describe"), widgets.Label()
        button.on_click(lambda _: setattr(label, "value", f"{colour.value} {slider.value}"))
        return widgets.VBox([slider, colour, widgets.HBox([button, label])])

    @ui.view(ctx, area="page", title="Bytes")
    def binary():
        import anywidget
        import anywidget.experimental
        import traitlets

        class Doubler(anywidget.AnyWidget):
            _esm = BYTES
            data = traitlets.CBytes(b"\x00\xff").tag(sync=True)

            @traitlets.validate("data")
            def double(self, proposal):
                return proposal.value.replace(b"\x01", b"\x02")

            @anywidget.experimental.command
            def reverse(self, message, buffers):
                return message[::-1], [bytes(buffers[0])[::-1]]

        return Doubler()

    @ui.view(ctx, area="page", title="Process")
    def process():
        return ui.Page(f"Process {os.getpid()}", ui.Button("Crash", lambda: os._exit(1)))
