// The chart component. It shows what Python sends, previews a drag from tables, and commits on
// release. `content` holds `figures`, and optionally `controls`, `readout` and `live`
// (pages/ui/panels.py).

import { Chart } from "./chart.js";
import { Controls } from "./controls.js";
import { Marks } from "./marks.js";
import { makeDraggable } from "./plane_drag.js";
import { paint } from "./plotly_private.js";
import { Readout } from "./readout.js";

/** The inverse of `encoded` in pages/ui/charts.py. */
function decoded(value) {
  if (Array.isArray(value)) return value.map(decoded);
  if (!value || typeof value !== "object") return value;
  if ("number" in value) return Number(value.number);
  if (!("float64" in value)) {
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, decoded(item)]));
  }
  const text = atob(value.float64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const [flat, width] = [new Float64Array(bytes.buffer), value.columns];
  if (!width) return flat;
  return Array.from({ length: flat.length / width }, (_, i) =>
    Array.from(flat.subarray(i * width, (i + 1) * width)),
  );
}

function isDark(element) {
  const [red, green, blue] = getComputedStyle(element)
    .color.match(/[\d.]+/g)
    .map(Number);
  return red + green + blue > 384;
}

export class Board {
  constructor(host, Plotly) {
    this.Plotly = Plotly;
    this.charts = new Map();
    this.unconfirmed = {}; // changes that Python has not yet answered
    this.controls = new Controls(this);
    this.readout = new Readout();
    this.grid = Object.assign(document.createElement("div"), { className: "charts" });
    this.element = Object.assign(document.createElement("div"), { className: "fdiv-board" });
    this.element.append(this.readout.element, this.controls.element, this.grid);
    host.append(this.element);

    // Streamlit changes the theme without a rerun, by restyling the elements above us.
    this.watchers = [ResizeObserver, MutationObserver].map((Kind) => new Kind(() => this.refit()));
    this.watchers[0].observe(this.element);
    for (let above = host; above; above = above.parentElement) {
      this.watchers[1].observe(above, { attributeFilter: ["class", "style"] });
    }
  }

  receive(data, send) {
    this.send = send;
    if (data.acknowledged === this.lastId) this.lastId = undefined;
    this.waiting = data.content;
    this.settle();
  }

  /** Show the newest answer, unless the user is already ahead of it. */
  settle() {
    if (!this.waiting || (this.content && (this.held || this.lastId || this.moved))) return;
    this.content = decoded(this.waiting);
    this.waiting = undefined;
    this.unconfirmed = {};
    this.state = { ...this.content.controls?.state };
    this.marks = this.content.live && new Marks(this.content);
    this.controls.configure(this.content.controls);
    this.draw();
    this.element.dataset.version = Number(this.element.dataset.version ?? 0) + 1;
    this.element.dataset.state = "exact";
  }

  appearance() {
    return `${this.element.clientWidth} ${window.innerHeight} ${isDark(this.element)}`;
  }

  refit() {
    if (!this.content || !this.element.clientWidth || this.drawnAs === this.appearance()) return;
    this.draw();
    if (this.element.dataset.state !== "exact") this.repaint();
  }

  draw() {
    const { figures, controls, readout } = this.content;
    const state = controls?.state ?? {};
    this.element.classList.toggle("dark", isDark(this.element));
    this.controls.show(state);
    this.readout.show(state, readout, controls?.extraDigits);
    for (const [id, chart] of this.charts) {
      if (id in figures) continue;
      chart.dispose();
      this.charts.delete(id);
    }
    for (const id in figures) if (!this.charts.has(id)) this.addChart(id);

    const marks = this.marks && {
      ...this.marks.backdrop(state.budget),
      ...this.marks.contours(state.budget),
      ...this.marks.points(state, readout),
    };
    this.contoursAt = state.budget;
    this.drawnAs = this.appearance();
    for (const [id, chart] of this.charts) chart.draw(figures[id], marks);
  }

  addChart(id) {
    const chart = new Chart(id, this.Plotly, (changes) => this.commit(changes));
    this.charts.set(id, chart);
    this.grid.append(chart.element);
    if (id === "plane") makeDraggable(chart.element, this);
  }

  /** A drag has begun: no redraw may disturb it. */
  hold() {
    this.held = true;
    const done = new AbortController();
    const release = () => {
      done.abort();
      this.held = false;
      // A range input sends no `change` if it ends where it began.
      setTimeout(() => (this.moved ? this.commit() : this.settle()));
    };
    for (const type of ["pointerup", "pointercancel"]) {
      window.addEventListener(type, release, { signal: done.signal });
    }
  }

  /** Note changes for the next commit. Placing the point by hand ends following or jumping. */
  note(changes) {
    if ("lam" in changes || "c" in changes) {
      delete this.unconfirmed.jump;
      if (this.state.follow) Object.assign(this.unconfirmed, { follow: 0, ...this.point() });
      this.state.follow = false;
    }
    Object.assign(this.unconfirmed, changes);
  }

  point() {
    return { lam: this.state.lam, c: this.state.c };
  }

  move(changes) {
    this.note(changes);
    this.show(changes);
  }

  show(changes) {
    const { state, marks } = this;
    Object.assign(state, changes);
    if (marks && state.follow) Object.assign(state, marks.target(state.budget));
    this.moved = true;
    this.element.dataset.state = "preview";
    this.frame ??= requestAnimationFrame(() => this.repaint());
  }

  repaint() {
    this.frame = undefined;
    if (this.element.dataset.state === "exact") return;
    const { state, marks } = this;
    this.controls.show(state);
    if (!marks) return;
    const numbers = marks.numbers(state);
    this.readout.show(state, numbers, this.content.controls.extraDigits);
    const moving = { ...marks.points(state, numbers), ...marks.curves(state, numbers) };
    if (state.budget !== this.contoursAt) Object.assign(moving, marks.contours(state.budget));
    this.contoursAt = state.budget;
    for (const chart of this.charts.values()) paint(chart.element, moving);
  }

  jump() {
    this.show(this.marks.target(this.state.budget));
    this.commit({ jump: 1 });
  }

  /** Typed text goes to Python as it is, to be checked there. */
  type(name, text) {
    const value = Number.parseFloat(text.replace("−", "-"));
    this.note({ [name]: text });
    this.show(Number.isFinite(value) && (name === "c" || value > 0) ? { [name]: value } : {});
    this.commit();
  }

  commit(extra = {}) {
    if (!this.moved && !Object.keys(extra).length) return;
    Object.assign(this.unconfirmed, extra);
    this.moved = false;
    this.waiting = undefined;
    this.lastId = `${Date.now()}-${Math.random()}`;
    this.element.dataset.state = "waiting";
    // Earlier changes go again, since Streamlit may merge this message with the last.
    this.send({ id: this.lastId, changes: { ...this.unconfirmed } });
  }

  dispose() {
    for (const watcher of this.watchers) watcher.disconnect();
    for (const chart of this.charts.values()) chart.dispose();
  }
}
