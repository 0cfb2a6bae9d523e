// The sliders, their boxes for typing, "Go to the optimum" and its switch.

import { element } from "./dom.js";
import { format, linearScale, logScale, roundAt, warpScale } from "./scales.js";

const STEPS = 500;
const SWEEP_MS = 7000;

const SEEK = `
  <button type="button" data-testid="go-to-optimum"><span aria-hidden="true">★</span> Go to the optimum</button>
  <label><input type="checkbox" role="switch" data-testid="follow-optimum"> Follow it</label>`;

class Slider {
  constructor(name, { testId, tone }, board) {
    const id = `fdiv-${name}-${Math.random().toString(36).slice(2)}`;
    this.box = element("input", { type: "text", spellcheck: false, autocomplete: "off" });
    this.box.setAttribute("aria-label", `${testId}, typed`);
    this.range = element("input", { type: "range", id, min: 0, max: STEPS });
    this.box.dataset.testid = `input-${testId}`;
    this.range.dataset.testid = `slider-${testId}`;
    const caption = element("label", { htmlFor: id }, element("i"), "");
    this.element = element("div", { className: `slider ${tone}` }, caption, this.box, this.range);
    this.caption = caption;
    if (name === "budget") this.addPlayButton(name, board);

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

  /** It sweeps the slider from end to end, as a drag would. */
  addPlayButton(name, board) {
    this.play = element("button", { type: "button", className: "play" }, "▶");
    this.play.setAttribute("aria-label", "Sweep the budget");
    this.play.dataset.testid = "play";
    this.element.insertBefore(this.play, this.box);
    let frame;
    const stop = () => {
      if (frame === undefined) return;
      frame = cancelAnimationFrame(frame);
      this.play.textContent = "▶";
      board.release();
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
        board.held = true;
        board.move({ [name]: this.picked(index) });
        if (index < STEPS) frame = requestAnimationFrame(advance);
        else stop();
      };
      this.play.textContent = "❚❚";
      frame = requestAnimationFrame(advance);
    };
    this.play.addEventListener("click", () => (frame === undefined ? start() : stop()));
    for (const part of [this.range, this.box]) part.addEventListener("focus", stop);
  }

  configure({ symbol, label, warp, scale, span, stream, whole, hidden = false }, previewed) {
    this.caption.firstChild.textContent = symbol;
    this.caption.lastChild.textContent = ` ${label}`;
    this.element.hidden = hidden;
    if (this.play) this.play.hidden = !(stream || previewed);
    this.scale = warp ? warpScale(warp) : scale === "log" ? logScale : linearScale;
    const [low, high] = warp ? span : span.map(this.scale.position);
    Object.assign(this, { low, step: (high - low) / STEPS, stream, whole });
  }

  indexOf(value) {
    const index = Math.round((this.scale.position(value) - this.low) / this.step);
    return Math.min(Math.max(index, 0), STEPS);
  }

  picked(index = this.range.valueAsNumber) {
    // At either end, round inwards so as to stay in the window.
    const inset = index === 0 ? 0.24 : index === STEPS ? -0.24 : 0;
    const position = this.low + (index + inset) * this.step;
    const value = roundAt(this.scale, position, (inset ? 0.2401 : 0.45) * this.step);
    return this.whole ? Math.round(value) : value;
  }

  show(value, digits) {
    // Where many steps round to one value, the thumb must still be able to leave it.
    if (this.picked() !== value) this.range.value = this.indexOf(value);
    const text = format(value, 15).length <= 11 ? format(value, 15) : format(value, digits);
    this.range.setAttribute("aria-valuetext", text);
    if (!this.typing && this.box.value !== text) this.box.value = text;
  }
}

export class Controls {
  constructor(board) {
    this.board = board;
    this.sliders = new Map();
    this.seek = element("div", { className: "seek", innerHTML: SEEK });
    this.action = element("button", { type: "button", className: "action" });
    this.element = element("div", { className: "controls" });
    this.follow = this.seek.querySelector('[role="switch"]');
    this.seek.querySelector("button").addEventListener("click", () => board.jump());
    this.action.addEventListener("click", () => board.commit(this.changes));
    this.follow.addEventListener("change", () => {
      board.move({ follow: Number(this.follow.checked) });
      board.commit();
    });
  }

  /** `action` is a button: its label, and the changes that it commits. */
  configure({ sliders = {}, seek, action, extraDigits = 0 } = {}) {
    Object.assign(this, { extraDigits, changes: action?.changes });
    this.action.textContent = action?.label ?? "";
    for (const name of this.sliders.keys()) if (!(name in sliders)) this.sliders.delete(name);
    const parts = Object.entries(sliders).map(([name, setup]) => {
      if (!this.sliders.has(name)) this.sliders.set(name, new Slider(name, setup, this.board));
      this.sliders.get(name).configure(setup, Boolean(this.board.live));
      return this.sliders.get(name).element;
    });
    parts.push(...(seek ? [this.seek] : []), ...(action ? [this.action] : []));
    this.element.hidden = parts.every((part) => part.hidden);
    // Moving an element would take the focus from it.
    for (const child of [...this.element.children]) if (!parts.includes(child)) child.remove();
    parts.forEach((part, k) => {
      if (!part.parentNode) this.element.insertBefore(part, this.element.children[k]);
    });
  }

  /** Without Python, a control works only if the board's `live` part can preview it. */
  keepOnlyPreviewed(live) {
    for (const { box, range, play = {}, stream } of this.sliders.values()) {
      box.disabled = range.disabled = play.hidden = stream || !live;
    }
    this.action.remove();
    if (!live?.target) this.seek.remove();
  }

  /** Whether the user may change this setting here. */
  offers(name) {
    const slider = this.sliders.get(name);
    return Boolean(slider) && !slider.element.hidden && !slider.range.disabled;
  }

  show(state) {
    for (const [name, slider] of this.sliders)
      slider.show(state[name], 7 + (name === "c" ? this.extraDigits : 0));
    this.follow.checked = Boolean(state.follow);
  }
}
