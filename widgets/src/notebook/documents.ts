// What notebooks and text editors both need in order to take in a change.

import type { ICellModel } from "@jupyterlab/cells";
import type { Contents } from "@jupyterlab/services";

export interface Text {
  sharedModel: Pick<ICellModel["sharedModel"], "getSource" | "updateSource">;
}

/** Replaces only what differs, so that cursors before and after it stay with their text. */
export function rewrite({ sharedModel }: Text, source: string): void {
  const [old, wanted] = [[...sharedModel.getSource()], [...source]];
  const shortest = Math.min(old.length, wanted.length);
  let start = 0;
  while (start < shortest && old[start] === wanted[start]) start++;
  let end = 0;
  while (end < shortest - start && old.at(-1 - end) === wanted.at(-1 - end)) end++;
  const offset = (characters: number) => old.slice(0, characters).join("").length;
  const text = wanted.slice(start, wanted.length - end).join("");
  sharedModel.updateSource(offset(start), offset(old.length - end), text);
}

/** JupyterLab has no public way to say which version of the file a document has taken in. */
export function adoptVersion(context: object, file: Contents.IModel): void {
  (context as { _updateContentsModel(file: object): void })._updateContentsModel(file);
}
