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

/** Returns the sheet, for a module that is loaded later to add its own styles to. */
export function installStyles(): HTMLElement {
  const installed = document.getElementById(ID);
  if (installed) return installed;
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
  const sheet = Object.assign(document.createElement("style"), { id: ID, textContent });
  return document.head.appendChild(sheet);
}
