// A line of named numbers, such as a sum and its terms (`Terms` in pages/charts/panel.py).

import { element } from "./dom.js";
import { digitsApart, exactText, format } from "./scales.js";

export class Terms {
  constructor() {
    this.element = element("div", { className: "readout terms" });
  }

  /** `parts` hold the project's own markup. `note` is text, with {key} for a number. */
  configure(setup) {
    this.element.hidden = !setup;
    this.cells = new Map();
    if (!setup) return;
    const parts = setup.parts.map((part) => {
      const { html = part, key, tone } = part;
      const symbol = element("span", { className: "symbol", innerHTML: `<span>${html}</span>` });
      if (!key) return symbol;
      this.cells.set(key, element("span", { className: "number" }));
      this.cells.get(key).dataset.testid = `term-${key}`;
      return element("div", { className: `term ${tone}` }, symbol, this.cells.get(key));
    });
    this.template = setup.note;
    this.note = element("span", { className: "distance" });
    this.element.replaceChildren(element("div", { className: "inequality" }, ...parts), this.note);
  }

  show(numbers) {
    if (this.element.hidden) return;
    const exact = numbers.exact !== false;
    const digits = exact ? digitsApart([...this.cells.keys()].map((key) => numbers[key])) : 3;
    const text = (key) => (exact ? "" : "≈ ") + format(numbers[key], digits);
    for (const [key, cell] of this.cells) {
      if (!(key in numbers)) continue;
      cell.textContent = text(key);
      cell.title = exact && Number.isFinite(numbers[key]) ? exactText(numbers[key]) : "";
    }
    this.note.textContent = this.template.replace(/\{(\w+)\}/g, (_, key) => text(key));
  }
}
