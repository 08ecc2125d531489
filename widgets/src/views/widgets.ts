// Jupyter's own widget manager, controls and anywidget runtime, for the widgets of one mount.
// This is a bundle of its own, fetched when a View first makes a widget.

import * as base from "@jupyter-widgets/base";
import { base64ToBuffer, bufferToBase64, ManagerBase } from "@jupyter-widgets/base-manager";
import * as controls from "@jupyter-widgets/controls";
import { MessageLoop } from "@lumino/messaging";
import { Widget } from "@lumino/widgets";
import anywidget from "anywidget";
import type { CommMessage, ToView } from "./messages";

type Send = (message: ToView) => Promise<void>;
type Hearer = (message: unknown) => void;

const MODULES: Record<string, Record<string, unknown>> = {
  "@jupyter-widgets/base": base,
  "@jupyter-widgets/controls": controls,
  anywidget: anywidget(base),
};

class Comm implements base.IClassicComm {
  readonly target_name = "jupyter.widget";
  hear?: Hearer;
  closed?: Hearer;

  constructor(
    readonly comm_id: string,
    private readonly relay: Send,
  ) {}

  /** A model holds back further changes until it is told that this one has been handled. */
  send(
    data: unknown,
    callbacks?: base.ICallbacks,
    _metadata?: unknown,
    buffers: (ArrayBuffer | ArrayBufferView)[] = [],
  ): string {
    const id = base.uuid();
    this.relay({ type: "comm_msg", comm: this.comm_id, id, data, buffers: buffers.map(encode) })
      .catch(console.error)
      .then(() => callbacks?.iopub?.status?.({ content: { execution_state: "idle" } } as never));
    return id;
  }

  on_msg(hearer: Hearer): void {
    this.hear = hearer;
  }

  on_close(hearer: Hearer): void {
    this.closed = hearer;
  }

  // The View's end opens and closes every comm.
  open = () => "";
  close = () => "";
}

export class WidgetManager extends ManagerBase {
  private readonly comms = new Map<string, { comm: Comm; model: Promise<unknown> }>();

  constructor(
    private readonly id: string,
    private readonly send: Send,
    typeset: (element: HTMLElement) => void = () => {},
  ) {
    super();
    // Controls look here for a typesetter, and failing that take the page's MathJax for version 2.
    Object.assign(this, { _rendermime: { latexTypesetter: { typeset } } });
  }

  receive({ type, comm: id, parent, data, buffers }: CommMessage): void {
    const message = {
      content: { data },
      buffers: buffers.map((text) => new DataView(base64ToBuffer(text))),
      metadata: { version: base.PROTOCOL_VERSION },
      parent_header: { msg_id: parent },
    };
    if (type === "comm_open") {
      // anywidget names a widget's style element after this, and so shares it with notebooks.
      const state = data?.state as { _anywidget_id?: string };
      state._anywidget_id &&= `${this.id}-${state._anywidget_id}`;
      const comm = new Comm(id, this.send);
      this.comms.set(id, { comm, model: this.handle_comm_open(comm, message as never) });
      return;
    }
    const entry = this.comms.get(id);
    entry?.model.then(() => entry.comm[type === "comm_msg" ? "hear" : "closed"]?.(message));
    if (type === "comm_close") this.comms.delete(id);
  }

  /** Shows a widget in an attached element, until the signal aborts. */
  async show(id: string, element: HTMLElement, signal: AbortSignal): Promise<void> {
    if (signal.aborted || !this.comms.has(id)) return;
    const view = await this.create_view((await this.get_model(id)) as base.DOMWidgetModel);
    if (signal.aborted || !element.isConnected) return void view.remove();
    Widget.attach(view.luminoWidget, element);
    const sizes = new ResizeObserver(() => {
      const { luminoWidget: widget } = view;
      if (!widget.isDisposed) MessageLoop.sendMessage(widget, Widget.ResizeMessage.UnknownSize);
    });
    sizes.observe(element);
    signal.addEventListener("abort", () => {
      sizes.disconnect();
      view.remove();
    });
  }

  async dispose(): Promise<void> {
    await this.clear_state();
    for (const style of document.head.querySelectorAll(`[id^="${this.id}-"]`)) style.remove();
  }

  protected async loadClass(name: string, module: string) {
    const found = MODULES[module]?.[name];
    if (found) return found as typeof base.WidgetModel;
    throw new Error(`A View can show anywidgets and ipywidgets controls, but not ${module}.`);
  }

  protected _create_comm(): Promise<never> {
    return Promise.reject(new Error("The widgets of a View are made in its plugin."));
  }

  protected async _get_comm_info() {
    return {};
  }
}

function encode(data: ArrayBuffer | ArrayBufferView): string {
  if (!ArrayBuffer.isView(data)) return bufferToBase64(data);
  const { buffer, byteOffset, byteLength } = data;
  return bufferToBase64(buffer.slice(byteOffset, byteOffset + byteLength) as ArrayBuffer);
}
