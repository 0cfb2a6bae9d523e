// A panel in a saved file (`Recording` in pages/exports/standalone.py). Python has computed it at
// each point of a grid, so a slider of the grid goes from stop to stop, and shows exact values.

import { Panel } from "./panel.js";
import { exactText, parseNumber } from "./scales.js";

const WAYS = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1 };

export class RecordedPanel extends Panel {
  constructor(host, Plotly, { frames, stops, first }) {
    super(host, Plotly);
    Object.assign(this, { recorded: frames, stops: new Map(Object.entries(stops)), index: first });
    this.placed = {}; // what the reader has done to the controls that the preview follows
    this.receive({ content: frames[first] });
    this.element.addEventListener("keydown", (event) => this.stepByKey(event));
  }

  stepByKey(event) {
    for (const [name, stops] of this.stops) {
      if (event.target !== this.controls.sliders.get(name).range || !WAYS[event.key]) continue;
      event.preventDefault();
      const value = stops[stops.indexOf(this.state[name]) + WAYS[event.key]];
      if (value !== undefined) this.move({ [name]: value });
    }
  }

  nearest(name, value) {
    const { position } = this.controls.sliders.get(name).scale;
    const away = (stop) => Math.abs(position(stop) - position(value));
    return this.stops.get(name).reduce((a, b) => (away(b) < away(a) ? b : a));
  }

  move(changes) {
    const free = {};
    for (const [name, value] of Object.entries(changes)) {
      if (this.stops.has(name)) this.state[name] = this.nearest(name, value);
      else free[name] = value;
    }
    if (Object.keys(free).length) super.move(free);
    this.controls.show(this.state);
    this.turning ??= requestAnimationFrame(() => this.turn());
  }

  type(name, text) {
    if (!this.stops.has(name)) return super.type(name, text);
    const [value, slider] = [parseNumber(text), this.controls.sliders.get(name)];
    const fits = slider.reaches(value) || this.stops.get(name).includes(value);
    if (fits) this.state[name] = this.nearest(name, value);
    this.controls.show(this.state);
    this.turn();
    const nearest = `The nearest value that this file holds is ${exactText(this.state[name])}.`;
    const problem = fits ? nearest : slider.whyNot(text, value);
    this.controls.complain(this.state[name] === value ? {} : { [name]: problem });
  }

  /** Show the frame that the sliders stand at, under whatever the preview had moved. */
  turn() {
    this.turning = undefined;
    const { state, answered, held } = this;
    const within = (index, [name, stops]) => index * stops.length + stops.indexOf(state[name]);
    const index = [...this.stops].reduce(within, 0);
    if (index === this.index) return;
    const free = Object.entries(state).filter(([name]) => !this.stops.has(name));
    const offered = free.filter(([name]) => !this.controls.sliders.get(name)?.element.hidden);
    if (this.live) {
      const isMoved = offered.some(([name, value]) => value !== answered[name]);
      this.placed = isMoved ? Object.fromEntries(offered) : {};
    }
    Object.assign(this, { index, held: false, moved: false });
    this.receive({ content: this.recorded[index] });
    this.held = held;
    const fits = ([name, value]) => this.controls.sliders.get(name)?.reaches(value) ?? true;
    const kept = Object.entries(this.placed).filter(fits);
    if (!this.live || !kept.length) return;
    this.show(Object.fromEntries(kept));
    this.commit();
  }
}
