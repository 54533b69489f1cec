// A small matrix as coloured cells, of which a row, a column or one cell can be singled out.

import { css, isLight } from "../canvas/colour.js";
import { box, element } from "../canvas/dom.js";

export class Grid {
  /** `colourOf` and `textOf` take a value. `onPoint` gets the row and column under the pointer. */
  constructor(values, { colourOf, textOf = () => "", rowLabels, columnLabels, onPoint }) {
    this.cells = values.map((line, row) =>
      line.map((value, column) => {
        const cell = element("span", { className: "cell", onpointerenter: () => onPoint(row, column) }, textOf(value));
        const colour = colourOf(value);
        cell.style.cssText = `background: ${css(colour)}; color: ${isLight(colour) ? "#1d2130" : "#fff"}`;
        return cell;
      }),
    );
    const above = columnLabels ? [box(""), ...columnLabels.map((label) => box("above", label))] : [];
    const rows = this.cells.flatMap((cells, row) => [box("beside", rowLabels?.[row]), ...cells]);
    this.root = box("grid", ...above, ...rows);
    this.root.style.setProperty("--columns", values[0].length);
  }

  /** Null stands for every row, or every column; both null, for no cell. */
  mark(row, column) {
    this.root.classList.toggle("marked", row !== null || column !== null);
    this.cells.forEach((cells, down) =>
      cells.forEach((cell, across) => cell.classList.toggle("on", (row ?? down) === down && (column ?? across) === across)),
    );
  }
}
