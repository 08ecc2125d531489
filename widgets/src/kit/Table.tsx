import type { ComponentChild } from "preact";
import { part } from "./layout";

interface Props {
  /** A column with an empty heading holds controls. */
  columns: readonly string[];
  rows: readonly (readonly ComponentChild[])[];
  /** One for each row, if rows can move while a person is using their controls. */
  keys?: readonly string[];
  label?: string;
  /** Shown when there are no rows. */
  empty?: ComponentChild;
}

/** Where it is narrow, each row becomes a block with a line for each column. */
export function Table({ columns, rows, keys, label, empty = "Nothing yet." }: Props) {
  if (rows.length === 0) return <div class="wuu-muted">{empty}</div>;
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
            <tr key={keys?.[row] ?? row}>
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
