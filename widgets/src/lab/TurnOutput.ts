// Hosts the turn module in a cell's output. It needs no widget state, so it outlives any reload.

import type { IRenderMime, IRenderMimeRegistry } from "@jupyterlab/rendermime";
import { Panel, Widget } from "@lumino/widgets";
import type { TurnState } from "../modules/turn";
import { PageModel } from "./model";
import type { Modules } from "./modules";

export const TURN_MIME_TYPE = "application/vnd.wuu.turn+json";
// A lower rank wins, and ipywidgets has -10.
export const OUTPUT_RANK = -20;

const PLAIN_TYPES = ["text/html", "text/markdown"];

export class TurnOutput extends Panel implements IRenderMime.IRenderer {
  private readonly view = new Widget();
  private output?: IRenderMime.IMimeModel;
  private model?: PageModel<TurnState>;
  private plain?: Widget;
  private unmount?: () => void;

  constructor(
    private readonly load: () => Promise<Modules>,
    private readonly rendermime: IRenderMimeRegistry,
  ) {
    super();
    this.addWidget(this.view);
  }

  /** JupyterLab calls this again when the display is updated. */
  async renderModel(output: IRenderMime.IMimeModel): Promise<void> {
    const modules = await this.load();
    if (this.isDisposed) return;
    const { session, turn } = output.data[TURN_MIME_TYPE] as unknown as TurnState;
    this.output = output;
    if (this.model?.get("turn") !== turn) {
      this.unmount?.();
      this.model = new PageModel<TurnState>({ session, turn, unavailable: false });
      this.model.on("change:unavailable", () => this.choose());
      this.unmount = modules.turn.render({ model: this.model, el: this.view.node });
    }
    await this.choose();
  }

  override dispose(): void {
    this.unmount?.();
    super.dispose();
  }

  /** Shows the plain form that was saved with the output while the server cannot show the turn. */
  private async choose(): Promise<void> {
    const { output } = this;
    const type = this.model?.get("unavailable") && PLAIN_TYPES.find((t) => output?.data[t]);
    this.plain?.dispose();
    this.view.setHidden(!!type);
    if (!type || !output) return;
    const plain = this.rendermime.createRenderer(type);
    this.plain = plain;
    this.addWidget(plain);
    await plain.renderModel(output);
  }
}
