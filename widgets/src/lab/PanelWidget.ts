// Hosts the panel module in a sidebar or a tab.

import { Widget } from "@lumino/widgets";
import type { PanelState } from "../panel/Panel";
import { PageModel } from "./model";
import type { Modules } from "./modules";

export class PanelWidget extends Widget {
  readonly model: PageModel<PanelState>;

  private mounted?: Promise<() => void>;

  constructor(
    private readonly load: () => Promise<Modules>,
    session: string | null,
  ) {
    super();
    this.model = new PageModel<PanelState>({ session, title: "wuu", compose: null });
  }

  override dispose(): void {
    if (this.isDisposed) return;
    this.mounted?.then((unmount) => unmount());
    super.dispose();
  }

  protected override onCloseRequest(): void {
    this.dispose();
  }

  protected override onAfterAttach(): void {
    if (this.isVisible) this.mount();
  }

  protected override onAfterShow(): void {
    this.mount();
  }

  protected override onActivateRequest(): void {
    this.mount().then(() => this.model.emit("msg:custom"));
  }

  private mount(): Promise<unknown> {
    this.mounted ??= this.load().then(({ panel }) =>
      panel.render({ model: this.model, el: this.node }),
    );
    return this.mounted;
  }
}
