// A panel in a saved file (`Recording` in pages/exports/standalone.py). Python has computed it at
// the stops of some sliders. Those go from stop to stop, and show exact values.

import { Panel } from "./panel.js";
import { exactText, parseNumber } from "./scales.js";

const WAYS = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1 };

const ONE_AT_A_TIME = "Put back: in this file, these sliders move one at a time.";

export class RecordedPanel extends Panel {
  constructor(host, Plotly, { frames, stops }) {
    super(host, Plotly);
    Object.assign(this, { recorded: frames, stops: new Map(Object.entries(stops)), index: 0 });
    this.placed = {}; // what the reader has done to the controls that the preview follows
    this.receive({ content: frames[0] });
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

  choose(name, value) {
    this.state[name] = this.nearest(name, value);
    this.chosen = name;
  }

  /** The frame that has the last chosen value, and as many of the others as any has. */
  nearestFrame() {
    const fit = ({ name, value }) =>
      this.stops.has(name) && value === this.state[name] ? (name === this.chosen ? 100 : 1) : 0;
    const fits = this.recorded.map((x) => x.controls.sliders.reduce((sum, y) => sum + fit(y), 0));
    return fits.indexOf(Math.max(...fits));
  }

  move(changes) {
    const free = {};
    for (const [name, value] of Object.entries(changes)) {
      if (this.stops.has(name)) this.choose(name, value);
      else free[name] = value;
    }
    if (Object.keys(free).length) super.move(free);
    this.controls.show(this.state);
    this.turning ??= requestAnimationFrame(() => this.turn());
  }

  /** `Frames` hold one slider's values, so that slider moves alone. Moving it puts the rest back. */
  show(changes) {
    const { state, answered } = this;
    const isAlone = (name) => this.frames.has(name);
    const isMoved = (name) => !(name in changes) && Number(state[name]) !== Number(answered[name]);
    const moved = [...this.controls.sliders.keys(), ...(this.live ? ["follow"] : [])].filter(
      isMoved,
    );
    const returned = Object.keys(changes).some(isAlone) ? moved : moved.filter(isAlone);
    if (returned.length) {
      for (const name of returned) state[name] = answered[name];
      this.draw();
      this.returned = returned.find((name) => name !== "follow");
    }
    super.show(changes);
    if (this.returned in changes) this.returned = undefined;
    this.controls.complain({ [this.returned]: ONE_AT_A_TIME });
  }

  type(name, text) {
    if (!this.stops.has(name)) return super.type(name, text);
    const [value, slider] = [parseNumber(text), this.controls.sliders.get(name)];
    const fits = slider.reaches(value) || this.stops.get(name).includes(value);
    if (fits) this.choose(name, value);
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
    const index = this.nearestFrame();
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
    const returned = [...this.stops.keys()].filter((name) => this.state[name] !== state[name]);
    if (returned.length) this.controls.complain({ [returned[0]]: ONE_AT_A_TIME });
    const fits = ([name, value]) => this.controls.sliders.get(name)?.reaches(value) ?? true;
    const kept = Object.entries(this.placed).filter(fits);
    if (!this.live || !kept.length) return;
    this.show(Object.fromEntries(kept));
    this.commit();
  }
}
