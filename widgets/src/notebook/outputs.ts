// Putting outputs into a cell, and reading them within a limit.

import type { ICodeCellModel } from "@jupyterlab/cells";
import type { IOutput } from "@jupyterlab/nbformat";

const CUT_OUTPUTS = 50;

/** Goes from `shown` to `wanted` with the least redrawing, which keeps widgets and scrolling. */
export function showOutputs(
  cell: ICodeCellModel,
  wanted: readonly IOutput[],
  shown: readonly IOutput[] | null,
): void {
  const area = cell.outputs;
  const same = (a: IOutput, b: IOutput) => a === b || JSON.stringify(a) === JSON.stringify(b);
  const adapt = (old: IOutput, index: number): boolean => {
    const output = wanted[index] as IOutput;
    if (same(old, output)) return true;
    if (old.output_type !== "stream" && output.output_type !== "stream") {
      area.set(index, output);
      return true;
    }
    const [before, now] = [String(old.text), String(output.text)];
    const grew = index === area.length - 1 && old.name === output.name && now.startsWith(before);
    if (grew) area.add({ ...output, text: now.slice(before.length) } as IOutput);
    return grew;
  };
  if (shown?.length === area.length && shown.length <= wanted.length && shown.every(adapt)) {
    for (const output of wanted.slice(shown.length)) area.add(output);
  } else {
    area.fromJSON([...wanted]);
  }
}

/** `stream`, `error`, and the media types of the rest. */
export function kindsOf({ outputs }: ICodeCellModel): string[] {
  const kinds = new Set<string>();
  for (let index = 0; index < outputs.length; index++) {
    const { type, data } = outputs.get(index);
    if (type === "stream" || type === "error") kinds.add(type);
    else for (const kind of Object.keys(data)) kinds.add(kind);
  }
  return [...kinds];
}

/** The first and the last outputs, each within its share of `limit` characters. */
export function cutShort(outputs: IOutput[], limit: number): IOutput[] {
  const half = CUT_OUTPUTS / 2;
  const kept = outputs.filter((_, index) => index < half || index >= outputs.length - half);
  const share = Math.floor(limit / kept.length / 4);
  return kept.map((output) => {
    if (JSON.stringify(output).length <= 2 * share) return output;
    const text = String(output.text ?? "");
    const ends = text && `${text.slice(0, share)}\n…\n${text.slice(-share)}`;
    return { output_type: "stream", name: "stdout", text: ends || "[An output is too large.]" };
  });
}
