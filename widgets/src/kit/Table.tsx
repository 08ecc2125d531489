import type { ComponentChild } from "preact";
import { part } from "./layout";

interface Props {
  /** A column with an empty heading holds controls. */
  columns: readonly string[];
  rows: readonly (readonly ComponentChild[])[];
  /** Names for the rows. Without them the first column serves, if it is text with no repeats. */
  keys?: readonly string[];
  label?: string;
  /** Shown when there are no rows. */
  empty?: ComponentChild;
}

/** Where it is narrow, each row becomes a block with a line for each column. */
export function Table({ columns, rows, keys, label, empty = "Nothing yet." }: Props) {
  if (rows.length === 0) return <div class="wuu-muted">{empty}</div>;
  const firsts = rows.map(([first]) => first).filter((first) => typeof first === "string");
  const names = keys ?? (new Set(firsts).size === rows.length ? firsts : undefined);
  return (
    <div {...part("table")}>
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map((column) => (
              <th scope="col">{column || <span class="wuu-kit-unseen">Actions</span>}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((cells, row) => (
            <tr key={names?.[row] ?? row}>
              {cells.map((cell, column) => (
                <td data-column={columns[column]}>
                  <div>{cell}</div>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
