// A table beside the charts (`ResultTable` in pages/charts/panel.py). Every cell is text.

import { saveTable } from "./csv.js";
import { element } from "./dom.js";
import { explain } from "./glossary.js";
import { exactText, format } from "./scales.js";

function swatch({ color, dash }) {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  svg.innerHTML = '<path d="M0 5H30"/>';
  svg.firstChild.style.stroke = color;
  if (dash !== "solid") svg.firstChild.style.strokeDasharray = dash;
  return svg;
}

export class Table {
  constructor(id, caption, onPick) {
    Object.assign(this, { id, onPick });
    this.element = element("div");
    this.element.dataset.testid = `table-${id}`;
    this.save = element("button", { type: "button", title: "Download the table as CSV" }, "CSV");
    this.save.addEventListener("click", () =>
      saveTable(caption.nameFile(id), this.columns, this.values),
    );
    this.body = element("div");
    this.element.append(this.save, this.body);
  }

  /** A private table has the cells of a user's file, and cannot be saved. */
  draw({ title, columns, rows, notes, alerts, size }, isPrivate) {
    if (isPrivate) this.save.remove();
    this.element.className = `table ${this.id}-table ${size} ${columns.length > 4 ? "wide" : ""}`;
    Object.assign(this, { columns, rows, values: rows.map((row) => row.values) });
    const head = columns.map(({ text, kind }) => element("th", { className: kind }, text));
    this.lines = rows.map(({ cells, values, line, tip, mark, opens }) => {
      const made = cells.map((text, k) => element("td", { className: columns[k].kind }, text));
      for (const [k, cell] of made.entries()) {
        cell.dataset.heading = columns[k].text;
        if (Number.isFinite(values[k])) cell.title = exactText(values[k]);
      }
      if (line) made[0].prepend(swatch(line));
      if (opens) made[0].append(this.makeOpener(cells[0], opens));
      return element("tr", { title: tip, className: mark }, ...made);
    });
    const table = element(
      "table",
      {},
      element("caption", {}, title),
      element("thead", {}, element("tr", {}, ...head)),
      element("tbody", {}, ...this.lines),
    );
    this.body.replaceChildren(
      table,
      ...alerts.map((text) => element("p", { className: "alert" }, `⚠ ${text}`)),
      ...notes.map((text) => element("p", {}, text)),
    );
    if (!isPrivate) explain(this.body);
  }

  makeOpener(name, settings) {
    const title = `Open ${name} in Explore`;
    const button = element("button", { type: "button", className: "open", role: "link", title });
    button.ariaLabel = title;
    button.addEventListener("click", () => this.onPick(() => settings));
    return button;
  }

  /** Interpolated values, by the uid of each row's curve. The other numbers are then stale. */
  preview(numbers) {
    const place = this.columns.findIndex(({ kind }) => kind === "value");
    this.rows.forEach(({ uid, keys, cells, values }, k) => {
      keys.forEach((key, j) => {
        if (key in numbers) this.write(k, j, numbers[key]);
      });
      if (!uid) return;
      // A row with no curve keeps an infinite bound, and otherwise has no value to show.
      const value = numbers[uid] ?? (values[place] === Infinity ? Infinity : NaN);
      this.values[k] = cells.map((cell, j) => (j ? "" : cell));
      this.write(k, place, value);
      this.element.classList.add("stale");
    });
  }

  write(row, column, value) {
    const text = typeof value === "string" ? value : format(value, 4);
    const textContent = Number.isFinite(value) ? `≈ ${text}` : text;
    Object.assign(this.lines[row].children[column], { textContent, title: "" });
    this.values[row] = this.values[row].with(column, value);
  }

  dispose() {
    this.element.remove();
  }
}
