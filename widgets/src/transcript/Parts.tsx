// The pieces of calls and results that several views show.

import type { Image, Preview, Text } from "../generated/wire";
import { usePlatform } from "../platform";
import { useSkin } from "../plugins/skin";
import { Code, reveal } from "../ui/Code";

export function Picture({ image, label }: { image: Image; label: string }) {
  const source = `data:${image.media_type ?? "image/png"};base64,${image.data}`;
  return <img class="wuu-image" src={source} alt={label} />;
}

export function Contents({ parts, label }: { parts: readonly (Text | Image)[]; label: string }) {
  return (
    <>
      {parts.map((part) =>
        part.type === "text" ? <Code text={part.text} /> : <Picture image={part} label={label} />,
      )}
    </>
  );
}

export function PreviewBlock({ preview, exact }: { preview: Preview; exact?: boolean }) {
  return (
    <div data-wuu-component="content-preview">
      {preview.title && <div class="wuu-label">{reveal(preview.title)}</div>}
      {preview.text && <Code text={preview.text} language={preview.language} exact={exact} />}
    </div>
  );
}

/** A preview that Presenters may draw, keyed by its language. An approval's is never one. */
export function PresentedPreview({ preview, folder }: { preview: Preview; folder?: string }) {
  const { showFile } = usePlatform();
  const skin = useSkin();
  const { title = "", text = "", language = "", path = null } = preview;
  const served = path && skin.workbench?.servedPath(`${folder}/${path}`);
  const show = (how: "open" | "reveal") =>
    showFile && served ? () => showFile(served, how) : undefined;
  return skin.draw("content.preview", <PreviewBlock preview={preview} />, {
    keyed: language,
    snapshot: () => ({ path, title, content_type: language || "text", text }),
    actions: { open: show("open"), reveal: show("reveal") },
  });
}

interface ArgumentsProps {
  values: [string, unknown][];
  exact?: boolean;
}

export function Arguments({ values, exact }: ArgumentsProps) {
  return (
    <>
      {values.map(([name, value]) => (
        <div key={name}>
          <div class="wuu-label">{reveal(name)}</div>
          <Code text={spell(value)} exact={exact} />
        </div>
      ))}
    </>
  );
}

export function spell(value: unknown): string {
  return typeof value === "string" && value.trim() ? value : JSON.stringify(value, null, 2);
}
