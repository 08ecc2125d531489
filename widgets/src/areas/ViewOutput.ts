// Hosts the View module in a cell's output. It needs no widget state, so it outlives any reload.

import type { IRenderMime } from "@jupyterlab/rendermime";
import { Widget } from "@lumino/widgets";
import { PageModel } from "../lab/model";
import type { Modules } from "../lab/modules";
import type { ViewState } from "../modules/view";

export const VIEW_MIME_TYPE = "application/vnd.wuu.view+json";

export class ViewOutput extends Widget implements IRenderMime.IRenderer {
  private unmount?: () => void;

  constructor(private readonly load: () => Promise<Modules>) {
    super();
  }

  async renderModel(output: IRenderMime.IMimeModel): Promise<void> {
    const { view } = await this.load();
    if (this.isDisposed) return;
    this.unmount?.();
    const model = new PageModel(output.data[VIEW_MIME_TYPE] as unknown as ViewState);
    this.unmount = view.render({ model, el: this.node });
  }

  override dispose(): void {
    this.unmount?.();
    super.dispose();
  }
}
