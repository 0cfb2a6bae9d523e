// The sliders, their boxes for typing, "Go to the optimum" and its switch.

import { format, logScale, roundAt, warpScale } from "./scales.js";

const STEPS = 500;
const SLIDERS = {
  lam: { testId: "lambda", label: "<i>λ</i> scale" },
  c: { testId: "c", label: "<i>c</i> shift" },
  budget: { testId: "budget", label: "<i>ρ</i> budget" },
};

const TEMPLATE = `${Object.entries(SLIDERS)
  .map(
    ([name, { testId, label }]) => `
    <div class="slider" data-name="${name}">
      <label for="fdiv-${name}">${label}</label>
      <input type="text" aria-label="${testId}, typed" data-testid="input-${testId}"
        spellcheck="false" autocomplete="off">
      <input type="range" id="fdiv-${name}" min="0" max="${STEPS}" data-testid="slider-${testId}">
    </div>`,
  )
  .join("")}
  <div class="seek">
    <button type="button" data-testid="go-to-optimum"><span aria-hidden="true">★</span> Go to the optimum</button>
    <label><input type="checkbox" role="switch" data-testid="follow-optimum"> Follow it</label>
  </div>`;

class Slider {
  constructor(element, name, board) {
    this.element = element;
    [this.box, this.range] = element.querySelectorAll("input");
    this.range.addEventListener("pointerdown", () => board.hold());
    this.range.addEventListener("input", () => board.move({ [name]: this.picked() }));
    this.range.addEventListener("change", () => board.commit());
    this.box.addEventListener("input", () => {
      this.typing = true;
    });
    this.box.addEventListener("blur", () => {
      this.typing = false;
    });
    this.box.addEventListener("change", () => {
      this.typing = false;
      board.type(name, this.box.value.trim());
    });
  }

  configure(setup) {
    this.element.hidden = !setup;
    if (!setup) return;
    this.scale = setup.warp ? warpScale(setup.warp) : logScale;
    const [low, high] = setup.warp ? setup.span : setup.span.map(Math.log);
    Object.assign(this, { low, step: (high - low) / STEPS });
  }

  picked() {
    const index = this.range.valueAsNumber;
    // At either end, round inwards so as to stay in the window.
    const inset = index === 0 ? 0.24 : index === STEPS ? -0.24 : 0;
    const position = this.low + (index + inset) * this.step;
    return roundAt(this.scale, position, (inset ? 0.2401 : 0.45) * this.step);
  }

  show(value, digits) {
    if (this.element.hidden) return;
    const index = Math.round((this.scale.position(value) - this.low) / this.step);
    this.range.value = Math.min(Math.max(index, 0), STEPS);
    const text = format(value, 15).length <= 11 ? format(value, 15) : format(value, digits);
    this.range.setAttribute("aria-valuetext", text);
    if (!this.typing && this.box.value !== text) this.box.value = text;
  }
}

export class Controls {
  constructor(board) {
    this.element = Object.assign(document.createElement("div"), { className: "controls" });
    this.element.innerHTML = TEMPLATE;
    const find = (selector) => this.element.querySelector(selector);
    this.sliders = Object.keys(SLIDERS).map((name) => [
      name,
      new Slider(find(`[data-name="${name}"]`), name, board),
    ]);
    this.seek = find(".seek");
    this.follow = find('[role="switch"]');
    find("button").addEventListener("click", () => board.jump());
    this.follow.addEventListener("change", () => {
      board.move({ follow: Number(this.follow.checked) });
      board.commit();
    });
  }

  configure(setup) {
    this.element.hidden = !setup;
    this.extraDigits = setup?.extraDigits ?? 0;
    for (const [name, slider] of this.sliders) slider.configure(setup?.sliders[name]);
    this.seek.hidden = !setup?.sliders.lam;
  }

  show(state) {
    for (const [name, slider] of this.sliders)
      slider.show(state[name], 7 + (name === "c" ? this.extraDigits : 0));
    this.follow.checked = Boolean(state.follow);
  }
}
