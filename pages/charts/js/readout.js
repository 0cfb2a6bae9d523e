// The inequality with its current numbers.

import { element } from "./dom.js";
import { DIGITS, digitsApart, exactText, format } from "./scales.js";

const overLambda = (top) => `<span class="fraction"><span>${top}</span><i>λ</i></span>`;
const term = (name, title, symbol) => `
  <div class="term ${name}" title="${title}">
    <span class="symbol">${symbol}</span><span class="number" data-testid="term-${name}"></span>
  </div>`;
const sign = (text) => `<span class="symbol">${text}</span>`;

const TEMPLATE = `
  <div class="inequality">
    <div class="term">
      ${sign("<span>E<sub><i>ν</i></sub>&thinsp;<i>h</i></span>")}<span class="name">true mean</span>
    </div>
    ${sign("≤")}
    ${term("shift", "The shift", "<i>c</i>")}${sign("+")}
    ${term("moment", "A mean under the model, of the conjugate f* of the divergence", overLambda(""))}
    ${sign("+")}${term("price", "What the budget adds", overLambda("<i>ρ</i>"))}
  </div>
  <div class="result">
    <div>
      ${sign("=")}
      <output data-testid="bound-value" aria-live="off" aria-label="The bound"></output>
      <span class="where"></span>
    </div>
    <span class="distance" data-testid="distance"></span>
    <meter min="0" max="1" low="0.35" high="0.75" optimum="1" aria-label="Closeness" hidden></meter>
  </div>`;

const STATUS_NOTES = {
  boundary: ", beside the region of +∞",
  saturated: ", the largest loss (λ → ∞)",
};

function distance({ value, best, status, whyInfinite }, digits, extraDigits) {
  if (!best || Number.isNaN(value)) return "";
  if (value === Infinity) return whyInfinite || "Here the moment term is infinite.";
  const excess = value - best.value;
  const note = STATUS_NOTES[status] ?? "";
  if (
    excess <=
    10 ** -(9 + extraDigits) * Math.abs(best.value) +
      1e-13 * (Number.isFinite(best.c) ? Math.abs(best.c) : 0)
  ) {
    return `at the optimum${note}`;
  }
  const share = best.value > 0 && excess < 10 * best.value ? (100 * excess) / best.value : 0;
  const percent = share ? ` (${format(share, 2)}%)` : "";
  return `${format(excess, 3)}${percent} above the optimum ${format(best.value, digits)}${note}`;
}

/** While the optimum is hidden: a verdict, and a share of the meter. */
function closeness({ value, best }) {
  const share = (value - best.value) / (Math.abs(best.value) || 1);
  if (!(share < Infinity)) return [Number.isNaN(share) ? "" : "Cold: here the bound is +∞.", 0];
  const verdicts = [
    [0.001, "Found it"],
    [0.01, "Hot"],
    [0.1, "Warm"],
    [Infinity, "Cold"],
  ];
  const [, verdict] = verdicts.find(([limit]) => share < limit);
  const gap = share < 0.001 ? "within 0.1% of" : `${format(100 * share, 2)}% above`;
  return [`${verdict}: ${gap} the hidden optimum`, -Math.log10(Math.max(share, 0.001)) / 3.3 + 0.1];
}

/** From the two numbers of a slider of the loss. Only a point that stays put has known terms. */
function alongTheLoss({ value, optimum }, { best }, { lam, budget, follow }) {
  const base = best && !follow ? value - budget / lam : undefined;
  const whyInfinite = optimum === Infinity ? "No λ and c give a finite bound on this loss." : "";
  return { value, base, best: { value: optimum }, whyInfinite };
}

export class Readout {
  constructor() {
    this.element = element("div", { className: "readout", innerHTML: TEMPLATE });
  }

  /** Hover shows every digit of an `exact` value. */
  write(selector, text, exact) {
    const part = this.element.querySelector(selector);
    if (part.textContent !== text) part.textContent = text;
    part.title = Number.isFinite(exact) ? exactText(exact) : "";
  }

  configure(readout) {
    const isNew = String(readout?.moment) !== String(this.setup?.moment);
    this.setup = readout;
    this.element.hidden = !readout;
    if (!readout || !isNew) return; // a formula is slow to lay out
    const [moment, where] = readout.moment;
    this.element.querySelector(".moment .fraction > span").innerHTML = moment;
    this.element.querySelector(".where").innerHTML = where && `where ${where}`;
  }

  /** Where the tables do not reach, the value is NaN. A saved page will get no better one. */
  show({ lam, c, budget, follow }, numbers, saved = false) {
    if (!this.setup) return;
    const { extraDigits, hidesOptimum } = this.setup;
    const exact = numbers.exact !== false;
    if ("optimum" in numbers) numbers = alongTheLoss(numbers, this.setup, { lam, budget, follow });
    const { base, value, best } = numbers;
    const digits = digitsApart(exact && best ? [value, best.value] : [], DIGITS + extraDigits);
    const hasPoint = lam !== undefined && base !== undefined;
    const put = (selector, x) => this.write(selector, format(x, digits), exact ? x : undefined);
    this.element.classList.toggle("approximate", !exact);
    put("output", value);
    if (hasPoint) {
      put(".shift .number", c);
      put(".moment .number", base - c);
      put(".price .number", budget / lam);
    } else {
      for (const name of ["shift", "price"]) this.write(`.${name} .number`, "");
      this.write(".moment .number", Number.isFinite(value) ? "" : format(value, digits));
    }
    const [verdict, share] = hidesOptimum
      ? closeness(numbers)
      : [distance(numbers, digits, extraDigits), 0];
    const unknown = saved && Number.isNaN(numbers.value);
    this.write(".distance", unknown ? "This saved file cannot answer at this point." : verdict);
    Object.assign(this.element.querySelector("meter"), { hidden: !hidesOptimum, value: share });
  }
}
