// A table beside the charts (pages/figures/tables.py). Every cell is text.

import { saveTable } from "./csv.js";
import { element } from "./dom.js";
import { format } from "./scales.js";

function swatch({ color, dash }) {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  svg.innerHTML = '<path d="M0 5H30"/>';
  svg.firstChild.style.stroke = color;
  if (dash !== "solid") svg.firstChild.style.strokeDasharray = dash;
  return svg;
}

export class Table {
  constructor(id) {
    this.id = id;
    this.element = element("div");
    this.element.dataset.testid = `table-${id}`;
  }

  draw({ title, columns, rows, notes, size }) {
    this.element.className = `table ${size}`;
    this.liveCells = new Map();
    const head = columns.map(({ text, kind }) => element("th", { className: kind }, text));
    const body = rows.map(({ uid, cells, line, tip, dim }) => {
      const made = cells.map((text, k) => element("td", { className: columns[k].kind }, text));
      if (line) made[0].prepend(swatch(line));
      if (uid) this.liveCells.set(uid, made[columns.findIndex(({ kind }) => kind === "value")]);
      return element("tr", { title: tip ?? "", className: dim ? "dim" : "" }, ...made);
    });
    const table = element(
      "table",
      {},
      element("caption", {}, title),
      element("thead", {}, element("tr", {}, ...head)),
      element("tbody", {}, ...body),
    );
    const save = element("button", { type: "button", title: "Download the table as CSV" }, "CSV");
    save.addEventListener("click", () => saveTable(this.id, { columns, rows }));
    const paragraph = (note) => element("p", { className: note[0] === "⚠" ? "alert" : "" }, note);
    this.element.replaceChildren(save, table, ...notes.map(paragraph));
  }

  /** Interpolated values, by the uid of each row's curve. The other numbers are then stale. */
  preview(numbers) {
    for (const [uid, cell] of this.liveCells) {
      if (!(uid in numbers)) continue;
      cell.textContent = `≈ ${format(numbers[uid], 4)}`;
      this.element.classList.add("stale");
    }
  }

  dispose() {
    this.element.remove();
  }
}
