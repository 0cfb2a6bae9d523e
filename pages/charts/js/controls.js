// The sliders, their boxes for typing, "Go to the optimum" and its switch.

import { element } from "./dom.js";
import { exactText, roundAt, scaleOf } from "./scales.js";

const STEPS = 500;
const SNAP_STEPS = 3;
const SWEEP_MS = 7000;

const SEEK = `
  <button type="button" data-testid="go-to-optimum"><span aria-hidden="true">★</span> Go to the optimum</button>
  <label><input type="checkbox" role="switch" data-testid="follow-optimum"> Stay at the optimum</label>`;

/** A slider's name in words. A parameter of the loss has its own, unless that is the shift's. */
const spellOut = (name) =>
  name === "lam" ? "lambda" : name.replace(/^(loss|divergence)\.(?!c$)/, "").replace(/[_.]/g, "-");

class Slider {
  constructor({ name, tone }, panel) {
    const testId = spellOut(name);
    const id = `fdiv-${name}-${Math.random().toString(36).slice(2)}`;
    this.box = element("input", { type: "text", spellcheck: false, autocomplete: "off" });
    this.box.setAttribute("aria-label", `${testId}, typed`);
    this.range = element("input", { type: "range", id, min: 0, max: STEPS });
    this.box.dataset.testid = `input-${testId}`;
    this.range.dataset.testid = `slider-${testId}`;
    const caption = element("label", { htmlFor: id }, element("i"), element("span"));
    this.problem = element("p", { className: "alert", role: "alert", hidden: true });
    const parts = [caption, this.box, this.range, this.problem];
    this.element = element("div", { className: `slider ${tone}` }, ...parts);
    Object.assign(this, { caption, panel });
    if (name === "budget") this.addPlayButton(name, panel);

    this.range.addEventListener("pointerdown", () => panel.hold());
    this.range.addEventListener("input", () => {
      panel.summon(name);
      panel.move({ [name]: this.picked() });
    });
    this.range.addEventListener("change", () => panel.commit());
    this.box.addEventListener("input", () => {
      this.typing = true;
      this.fitBox();
    });
    this.box.addEventListener("blur", () => {
      this.typing = false;
    });
    this.box.addEventListener("change", () => {
      this.typing = false;
      panel.type(name, this.box.value.trim());
    });
  }

  /** It sweeps the slider from end to end, as a drag would. */
  addPlayButton(name, panel) {
    this.play = element("button", { type: "button", className: "play" }, "Play");
    this.play.title = "Sweep the budget from end to end";
    this.play.dataset.testid = "play";
    this.element.insertBefore(this.play, this.box);
    let frame;
    const stop = () => {
      if (frame === undefined) return;
      frame = cancelAnimationFrame(frame);
      this.play.textContent = "Play";
      panel.release();
    };
    const start = () => {
      // A sweep that was paused goes on from there.
      const first = this.range.valueAsNumber === this.pausedAt ? this.pausedAt % STEPS : 0;
      const began = performance.now();
      const advance = () => {
        if (!this.element.isConnected) return;
        const index = Math.min(
          Math.round(first + (STEPS * (performance.now() - began)) / SWEEP_MS),
          STEPS,
        );
        this.range.value = this.pausedAt = index;
        panel.held = true;
        panel.move({ [name]: this.picked(index) });
        if (index < STEPS) frame = requestAnimationFrame(advance);
        else stop();
      };
      this.play.textContent = "Stop";
      frame = requestAnimationFrame(advance);
    };
    this.play.addEventListener("click", () => (frame === undefined ? start() : stop()));
    for (const part of [this.range, this.box]) part.addEventListener("focus", stop);
    // Any other button would wait for the sweep to end.
    panel.element.addEventListener(
      "pointerdown",
      ({ target }) => target === this.play || stop(),
      true,
    );
  }

  configure({ symbol, label, scale, span, stream, whole, snap, hidden, also }) {
    // Most fonts draw a subscript 0 like the letter o.
    const index = symbol.endsWith("₀") ? element("sub", {}, "0") : "";
    this.caption.firstChild.replaceChildren(symbol.replace("₀", ""), index);
    this.caption.lastChild.textContent = ` ${label}`;
    this.element.hidden = hidden;
    this.scale = scaleOf(scale);
    const [low, high] = typeof scale === "string" ? span.map(this.scale.position) : span;
    Object.assign(this, { low, step: (high - low) / STEPS, stream, whole, snap, also });
    this.awaited = false;
  }

  /** Whether a value lies on the slider, and so within what the browser can preview. */
  reaches(value) {
    const index = (this.scale.position(value) - this.low) / this.step;
    return index > -1e-6 && index < STEPS + 1e-6;
  }

  /** Why a saved page has no answer for this typed text. */
  whyNot(text, value) {
    if (Number.isNaN(value))
      return `Not changed: “${text}” is not a number that can be read in one way.`;
    const [low, high] = [0, STEPS].map((index) =>
      exactText(Number(this.scale.value(this.low + index * this.step).toPrecision(3))),
    );
    return `Not changed: this saved file cannot answer for ${text}. It holds about ${low} to ${high}.`;
  }

  indexOf(value) {
    const index = Math.round((this.scale.position(value) - this.low) / this.step);
    return Math.min(Math.max(index, 0), STEPS);
  }

  picked(index = this.range.valueAsNumber) {
    // At either end, round inwards so as to stay in the window.
    const inset = index === 0 ? 0.24 : index === STEPS ? -0.24 : 0;
    const position = this.low + (index + inset) * this.step;
    const offSnap = Math.abs(this.scale.position(this.snap) - position) / this.step;
    if (offSnap <= SNAP_STEPS) return this.snap;
    const value = roundAt(this.scale, position, (inset ? 0.2401 : 0.45) * this.step);
    return this.whole ? Math.round(value) : value;
  }

  /** A box that shrank during a drag or a sweep would move the control under the pointer. */
  fitBox() {
    const needed = Math.min(this.box.value.length, 24) + 3;
    const width = this.panel.held ? Math.max(needed, this.width ?? 0) : needed;
    if (width !== this.width) this.box.style.width = `${width}ch`;
    this.width = width;
  }

  /** The box has every digit, so that its value gives exactly what is on screen. */
  show(value) {
    // Where many steps round to one value, the thumb must still be able to leave it.
    if (this.picked() !== value) this.range.value = this.indexOf(value);
    const text = exactText(value);
    this.range.setAttribute("aria-valuetext", text);
    if (this.typing || this.awaited) return;
    if (this.box.value !== text) this.box.value = text;
    this.fitBox();
  }
}

export class Controls {
  constructor(panel) {
    this.panel = panel;
    this.sliders = new Map();
    this.seek = element("div", { className: "seek", innerHTML: SEEK });
    this.action = element("button", { type: "button", className: "action" });
    this.element = element("div", { className: "controls" });
    this.follow = this.seek.querySelector('[role="switch"]');
    this.seek.querySelector("button").addEventListener("click", () => panel.jump());
    this.action.addEventListener("click", () => panel.commit(this.changes));
    this.follow.addEventListener("change", () => {
      panel.move({ follow: Number(this.follow.checked) });
      panel.commit();
    });
  }

  /** `action` is a button: its label, and the changes that it commits. */
  configure({ sliders = [], seek, action, follow } = {}) {
    this.follow.parentNode.hidden = follow === undefined;
    this.changes = action?.changes;
    this.action.textContent = action?.label ?? "";
    const made = (setup) => this.sliders.get(setup.name) ?? new Slider(setup, this.panel);
    this.sliders = new Map(sliders.map((setup) => [setup.name, made(setup)]));
    for (const setup of sliders) this.sliders.get(setup.name).configure(setup);
    const parts = [...this.sliders.values()].map((slider) => slider.element);
    parts.push(...(seek ? [this.seek] : []), ...(action ? [this.action] : []));
    this.element.hidden = parts.every((part) => part.hidden);
    // Moving an element would take the focus from it.
    for (const child of [...this.element.children]) if (!parts.includes(child)) child.remove();
    parts.forEach((part, k) => {
      if (!part.parentNode) this.element.insertBefore(part, this.element.children[k]);
    });
  }

  /** Without Python, a control works only if it has stops, or the panel can preview it. */
  keepOnlyPreviewed({ live, stops }) {
    for (const [name, { box, range, play = {}, stream }] of this.sliders) {
      const works = stops.has(name) || (!stream && live);
      box.disabled = range.disabled = play.hidden = !works;
    }
    this.action.remove();
    this.seek.style.visibility = live?.target ? "" : "hidden";
  }

  /** Whether the user may change this setting here. */
  offers(name) {
    const slider = this.sliders.get(name);
    return Boolean(slider) && !slider.element.hidden && !slider.range.disabled;
  }

  /** Say beside each slider why its typed value was refused, if it was. */
  complain(problems) {
    for (const [name, { problem }] of this.sliders) {
      if (problem.hidden && !problems[name]) continue;
      Object.assign(problem, { textContent: problems[name] ?? "", hidden: !problems[name] });
    }
  }

  show(state) {
    for (const [name, slider] of this.sliders) slider.show(state[name]);
    this.follow.checked = Boolean(state.follow);
  }
}
