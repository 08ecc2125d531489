// Bringing what has changed in a notebook's file into the tab, around the tab's unsaved edits.
// It is done here, in one synchronous step, so that no keystroke can come in between.

import type { ICellModel } from "@jupyterlab/cells";
import type { ICell, INotebookContent, IOutput } from "@jupyterlab/nbformat";
import { JSONExt, type PartialJSONObject, UUID } from "@lumino/coreutils";
import { type Cells, isCode } from "./cells";
import { rewrite } from "./documents";
import { showOutputs } from "./outputs";

/** A cell as it was when the tab and the file last agreed. `run` tells whether it has run since. */
export interface BaseCell {
  kind: string;
  source: string;
  metadata: PartialJSONObject;
  run: string;
}

export interface Base {
  cells: Map<string, BaseCell>;
  metadata: PartialJSONObject;
}

export function snapshot(cells: Cells): Base {
  const entries = cells.all().map((cell) => [cell.id, baseOf(cell)] as const);
  return { cells: new Map(entries), metadata: cells.model.metadata };
}

/** Whether the tab holds something that the agent would miss in the file. */
export function differs(cells: Cells, base: Base): boolean {
  const [here, there] = [cells.all(), [...base.cells]];
  const same = (cell: ICellModel, at: number) => {
    const [id, was] = there[at] as [string, BaseCell];
    return (
      id === cell.id &&
      was.source === cell.sharedModel.getSource() &&
      was.run === runOf(cell) &&
      JSONExt.deepEqual(was.metadata, plain(cell.metadata))
    );
  };
  return here.length !== there.length || !here.every(same);
}

export function runOf(cell: ICellModel): string {
  return isCode(cell) ? `${cell.executionCount}/${cell.outputs.length}` : "";
}

/**
 * Nothing that either side wrote is lost: a cell that both changed is kept in both forms.
 * Returns the new base, and the cells whose outputs were replaced.
 */
export function merge(cells: Cells, base: Base, file: INotebookContent): [Base, string[]] {
  const theirs = identify(file.cells, base);
  const running = cells.running();
  for (const [id, was] of base.cells) {
    const mine = theirs.has(id) ? undefined : cells.find(id);
    if (mine?.sharedModel.getSource() === was.source && !running.has(id)) cells.remove(id);
  }
  reorder(cells, [...base.cells.keys()], [...theirs.keys()], running);

  const mine = new Map(cells.all().map((cell) => [cell.id, cell]));
  const merged: Base = { cells: new Map(), metadata: file.metadata };
  const replaced: string[] = [];
  let previous: string | null = null;
  for (const [id, their] of theirs) {
    const [cell, was, source] = [mine.get(id), base.cells.get(id), String(their.source)];
    const now = { kind: their.cell_type, source, metadata: plain(their.metadata), run: "" };
    merged.cells.set(id, now);
    if (!cell) {
      if (was?.source === source) continue; // It was deleted here.
      cells.insert(previous, { ...their, id });
      now.run = runOf(cells.find(id) as ICellModel);
      previous = id;
      continue;
    }
    const here = baseOf(cell);
    const before = was ?? { ...here, source };
    previous = id;
    now.run = before.run;
    if (source !== before.source && source !== here.source) {
      if (here.source !== before.source) {
        previous = UUID.uuid4();
        cells.insert(id, { ...their, id: previous });
        continue;
      }
      rewrite(cell, source);
    }
    mergeKeys(before.metadata, here.metadata, now.metadata, cell);
    if (their.attachments) addAttachments(cell, their.attachments as PartialJSONObject);
    if (here.run === before.run && !running.has(id)) {
      if (takeOutputs(cell, their)) replaced.push(id);
      now.run = runOf(cell);
    }
  }
  mergeKeys(base.metadata, cells.model.metadata, file.metadata, cells.model);
  return [merged, replaced];
}

function baseOf(cell: ICellModel): BaseCell {
  const source = cell.sharedModel.getSource();
  return { kind: cell.type, source, metadata: plain(cell.metadata), run: runOf(cell) };
}

function plain({ trusted: _, ...metadata }: PartialJSONObject): PartialJSONObject {
  return metadata;
}

/** The file's cells under this tab's ids. Those with none are known by their source or place. */
function identify(theirs: ICell[], base: Base): Map<string, ICell> {
  const free = new Map(base.cells);
  const take = (cell: ICell, id: unknown) =>
    free.get(id as string)?.kind === cell.cell_type && free.delete(id as string)
      ? (id as string)
      : undefined;
  const ids = theirs.map((cell) => take(cell, cell.id));
  const lasting = ids.some(Boolean) && theirs.every((cell) => cell.id);
  if (!lasting) {
    const bySource = Map.groupBy(free.keys(), (id) => free.get(id)?.source);
    const order = [...base.cells.keys()];
    theirs.forEach((cell, at) => {
      ids[at] ??= take(cell, bySource.get(String(cell.source))?.shift());
    });
    theirs.forEach((cell, at) => {
      const before = at ? order.indexOf(ids[at - 1] ?? "") : -1;
      if (!at || before >= 0) ids[at] ??= take(cell, order[before + 1]);
    });
  }
  const fresh = ({ id }: ICell) => (id && !base.cells.has(`${id}`) ? `${id}` : UUID.uuid4());
  return new Map(theirs.map((cell, at) => [ids[at] ?? fresh(cell), cell]));
}

/** Takes the file's order with the fewest moves, unless the cells were reordered here too. */
function reorder(cells: Cells, base: string[], theirs: string[], running: Set<string>): void {
  const mine = cells.all().map((cell) => cell.id);
  const sides = [mine, base, theirs].map((ids) => new Set(ids));
  const shared = (ids: string[]) => ids.filter((id) => sides.every((side) => side.has(id)));
  const [was, wanted] = [shared(base), shared(theirs)];
  if (`${was}` === `${wanted}` || `${was}` !== `${shared(mine)}`) return;
  const places = new Map(was.map((id, place) => [id, place]));
  const chains: string[][] = []; // The best run of cells that are in order, for each length.
  for (const id of wanted) {
    const ends = (chain: string[]) => places.get(chain.at(-1) as string) as number;
    const last = chains.findLastIndex((chain) => ends(chain) < (places.get(id) as number));
    chains[last + 1] = [...(chains[last] ?? []), id];
  }
  const staying = new Set(chains.at(-1));
  wanted.forEach((id, at) => {
    if (!staying.has(id) && !running.has(id)) cells.move(id, wanted[at - 1] ?? null);
  });
}

function mergeKeys(
  base: PartialJSONObject,
  mine: PartialJSONObject,
  theirs: PartialJSONObject,
  owner: { setMetadata(key: string, value: unknown): void },
): void {
  const agree = (a: PartialJSONObject, key: string) =>
    JSONExt.deepEqual(a[key] ?? null, base[key] ?? null);
  for (const key of Object.keys({ ...base, ...theirs })) {
    if (agree(mine, key) && !agree(theirs, key)) owner.setMetadata(key, theirs[key]);
  }
}

function addAttachments({ sharedModel }: ICellModel, theirs: PartialJSONObject): void {
  if (!("getAttachments" in sharedModel)) return;
  const cell = sharedModel as { attachments?: object };
  const all = { ...theirs, ...cell.attachments };
  if (Object.keys(all).length > Object.keys(cell.attachments ?? {}).length) cell.attachments = all;
}

function takeOutputs(cell: ICellModel, their: ICell): boolean {
  if (!isCode(cell)) return false;
  const outputs = (their.outputs ?? []) as IOutput[];
  cell.executionCount = their.execution_count as number | null;
  if (JSONExt.deepEqual(cell.sharedModel.getOutputs(), outputs)) return false;
  cell.outputs.clear();
  cell.trusted = their.metadata.trusted === true;
  showOutputs(cell, outputs, null);
  return true;
}
