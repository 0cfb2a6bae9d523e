// A panel in a saved file (`Recording` in pages/exports/standalone.py). Python has computed it at
// the stops of some sliders. Those go from stop to stop, and show exact values.

import { Panel } from "./panel.js";
import { exactText, parseNumber } from "./scales.js";

const WAYS = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1 };

const ONE_AT_A_TIME = "Put back: in this file, these sliders move one at a time.";

export class RecordedPanel extends Panel {
  /** It is the next of the step's `panels`, which all show one frame. */
  constructor(host, Plotly, { frames, stops }, panels) {
    super(host, Plotly);
    Object.assign(this, { recorded: frames, panels, place: panels.length, index: 0 });
    this.first = frames[0].panels[this.place];
    const recorded = this.first.controls?.sliders.filter((x) => x.stream && x.name in stops) ?? [];
    this.stops = new Map(recorded.map(({ name }) => [name, stops[name]]));
    this.placed = {}; // what the reader has done to the controls that the preview follows
    this.receive({ content: this.first });
    this.element.addEventListener("keydown", (event) => this.stepByKey(event));
  }

  /** Put the sliders where the reader had moved them for another choice, except λ and c. */
  takeOver({ state, first }) {
    for (const { name, value } of first.controls?.sliders ?? []) {
      const isMoved = state[name] !== value && !["lam", "c"].includes(name);
      if (isMoved && this.controls.offers(name)) this.type(name, String(state[name]));
    }
    for (const name of this.content.controls?.handles.filter((x) => x in state) ?? []) {
      this.move({ [name]: state[name] });
      this.commit();
    }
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
    const fit = (sum, [name, value]) =>
      sum + (value === this.state[name] ? (name === this.chosen ? 100 : 1) : 0);
    const fits = this.recorded.map(({ values }) => Object.entries(values).reduce(fit, 0));
    return fits.indexOf(Math.max(...fits));
  }

  move(changes) {
    const free = {};
    for (const [name, value] of Object.entries(changes)) {
      if (this.stops.has(name)) this.choose(name, value);
      else free[name] = value;
    }
    if (Object.keys(free).length) return super.move(free);
    this.controls.show(this.state);
    this.turning ??= requestAnimationFrame(() => this.turn());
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

  /** Turn every panel to the frame that this one's sliders stand at. */
  turn() {
    this.turning = undefined;
    const index = this.nearestFrame();
    if (index !== this.index) for (const panel of this.panels) panel.showFrame(index);
  }

  /** Show a frame, under whatever the preview had moved. */
  showFrame(index) {
    const { state, answered, held } = this;
    const [before, wanted] = [this.index, index].map((k) => this.recorded[k].panels[this.place]);
    this.index = index;
    this.element.classList.toggle("outdated", wanted === "outdated");
    const content = wanted?.figures ? wanted : this.first;
    if (content === (before?.figures ? before : this.first)) return this.controls.complain({});
    const free = Object.entries(state).filter(([name]) => !this.stops.has(name));
    const offered = free.filter(([name]) => !this.controls.sliders.get(name)?.element.hidden);
    if (this.live) {
      const isMoved = offered.some(([name, value]) => value !== answered[name]);
      this.placed = isMoved ? Object.fromEntries(offered) : {};
    }
    Object.assign(this, { held: false, moved: false });
    this.receive({ content });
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
