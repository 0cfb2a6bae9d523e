// The sentence that names a panel's case (`Caption` in pages/charts/panel.py).

import { element } from "./dom.js";
import { DIGITS, exactText, format } from "./scales.js";

const PLACE = /\{([\w.]+)\}/g;

/** A budget is often a computed number. Any other value may name the law, so it stays exact. */
const spelt = (name, value) => (name === "budget" ? format(value, DIGITS) : exactText(value));

export class Caption {
  constructor() {
    this.element = element("p", { className: "caption" });
    this.element.dataset.testid = "caption";
  }

  /** `ownData` tells that the panel is made from a user's data, which what is saved of it says. */
  configure(setup, ownData) {
    this.ownData = ownData;
    const isNew = setup?.html !== this.setup?.html;
    this.setup = setup;
    this.element.hidden = !setup;
    if (!isNew) return;
    this.element.innerHTML = setup?.html.replace(PLACE, '<span data-word="$1"></span>') ?? "";
  }

  /** `previewed` holds words that stand in during a drag. They may name a slider's value too. */
  show(state, previewed = {}) {
    const source = this.ownData ? "Made from its author’s own data." : "";
    this.brief = source;
    if (!this.setup) return;
    const value = (name) => (name in state ? spelt(name, state[name]) : "");
    const word = (name) =>
      previewed[name]?.replace(PLACE, (_, inner) => value(inner)) ??
      this.setup.words[name] ??
      value(name);
    for (const part of this.element.querySelectorAll("[data-word]")) {
      const text = word(part.dataset.word);
      if (part.textContent !== text) part.textContent = text;
    }
    this.brief = this.setup.brief.replace(PLACE, (_, name) => word(name));
    if (source) this.brief += `. ${source}`;
  }

  /** The name for a file that holds a part of this panel. */
  nameFile(part) {
    return this.ownData ? `${part}-own-data` : part;
  }
}
