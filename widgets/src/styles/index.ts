import composer from "../composer/composer.css";
import tokens from "../generated/tokens.css";
import kit from "../kit/kit.css";
import plugins from "../plugins/plugins.css";
import views from "../views/views.css";
import base from "./base.css";
import markdown from "./markdown.css";
import panel from "./panel.css";
import transcript from "./transcript.css";

const ID = "wuu-styles";

export function installStyles(): void {
  if (document.getElementById(ID)) return;
  const textContent = [
    tokens,
    base,
    markdown,
    transcript,
    panel,
    composer,
    kit,
    views,
    plugins,
  ].join("\n");
  document.head.append(Object.assign(document.createElement("style"), { id: ID, textContent }));
}
