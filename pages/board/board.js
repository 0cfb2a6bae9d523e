// The chart component. It shows what Python sends, previews a drag, and commits on release.
// `content` holds `figures`, and optionally `tables`, `controls`, `readout`, `terms` and `live`.

import { Chart, zoom } from "./chart.js";
import { Controls } from "./controls.js";
import { Cursor } from "./cursor.js";
import { element } from "./dom.js";
import { makeDraggable } from "./dragging.js";
import { Marks } from "./marks.js";
import { paint } from "./plotly_private.js";
import { Readout } from "./readout.js";
import { Table } from "./table.js";
import { Tangents } from "./tangents.js";
import { Terms } from "./terms.js";

// Each places marks by trace uid: `still` for Python's answer, and `preview` during a drag.
const LIVE = { plane: Marks, cursor: Cursor, tangents: Tangents };

/** The inverse of `encoded` in pages/exports/bundle.py. */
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

function isDark(part) {
  const [red, green, blue] = getComputedStyle(part)
    .color.match(/[\d.]+/g)
    .map(Number);
  return red + green + blue > 384;
}

export class Board {
  constructor(host, Plotly) {
    this.Plotly = Plotly;
    this.charts = new Map();
    this.tables = new Map();
    this.unconfirmed = {}; // changes that Python has not yet answered
    this.controls = new Controls(this);
    this.readout = new Readout();
    this.terms = new Terms();
    this.grid = element("div", { className: "charts" });
    const parts = [this.readout, this.terms, this.controls].map((part) => part.element);
    this.element = element("div", { className: "fdiv-board" }, ...parts, this.grid);
    host.append(this.element);

    // Streamlit changes the theme without a rerun, by restyling the elements above us.
    this.watchers = [ResizeObserver, MutationObserver].map((Kind) => new Kind(() => this.refit()));
    this.watchers[0].observe(this.element);
    for (let above = host; above; above = above.parentElement) {
      this.watchers[1].observe(above, { attributeFilter: ["class", "style"] });
    }
  }

  /** A saved page has no `send`: there, the preview is all there is. */
  receive(data, send) {
    this.send = send;
    this.element.classList.toggle("saved", !send);
    if (data.acknowledged === this.lastId) this.lastId = undefined;
    this.waiting = data.content;
    if (!this.streaming || this.lastId) return this.settle();
    // The slider stays under the pointer, and only the rest follows the answer.
    this.accept();
    this.draw();
    if (this.moved) this.commit();
  }

  accept() {
    this.content = decoded(this.waiting);
    this.waiting = undefined;
    this.live = this.content.live && new LIVE[this.content.live.kind](this.content);
  }

  /** Show the newest answer, unless the user is already ahead of it. */
  settle() {
    if (!this.waiting || (this.content && (this.held || this.lastId || this.moved))) return;
    this.accept();
    this.unconfirmed = {};
    this.state = { ...this.content.controls?.state };
    this.controls.configure(this.content.controls);
    if (!this.send) this.controls.keepOnlyPreviewed(this.live);
    this.draw();
    this.element.dataset.version = Number(this.element.dataset.version ?? 0) + 1;
    this.element.dataset.state = "exact";
  }

  appearance() {
    return `${this.element.clientWidth} ${window.innerHeight} ${isDark(this.element)} ${zoom()}`;
  }

  refit() {
    if (!this.content || !this.element.clientWidth || this.drawnAs === this.appearance()) return;
    this.draw();
    if (this.element.dataset.state !== "exact") this.repaint();
  }

  draw() {
    const { figures, tables = {}, controls, readout, terms } = this.content;
    const state = controls?.state ?? {};
    this.element.classList.toggle("dark", isDark(this.element));
    this.controls.show(this.held ? this.state : state);
    this.readout.show(state, readout, controls?.extraDigits);
    this.terms.configure(terms);
    this.terms.show(terms?.numbers);
    this.keep(this.charts, figures, (id) => this.newChart(id));
    this.keep(this.tables, tables, (id) => new Table(id));
    for (const [id, table] of this.tables) table.draw(tables[id]);
    for (const [id, chart] of this.charts) chart.fit(figures[id]);

    const marks = this.live?.still(state, readout ?? terms);
    this.drawnAs = this.appearance();
    for (const [id, chart] of this.charts) chart.draw(figures[id], marks);
  }

  /** Make `shown` hold one part for each id of `wanted`. */
  keep(shown, wanted, make) {
    for (const [id, part] of shown) {
      if (id in wanted) continue;
      part.dispose();
      shown.delete(id);
    }
    for (const id in wanted) {
      if (shown.has(id)) continue;
      shown.set(id, make(id));
      this.grid.append(shown.get(id).element);
    }
  }

  newChart(id) {
    const chart = new Chart(id, this.Plotly, (changes) => this.commit(changes));
    makeDraggable(chart, this);
    return chart;
  }

  /** A drag has begun: no redraw may disturb it. */
  hold() {
    this.held = true;
    const done = new AbortController();
    const release = () => {
      done.abort();
      this.release();
    };
    for (const type of ["pointerup", "pointercancel"]) {
      window.addEventListener(type, release, { signal: done.signal });
    }
  }

  release() {
    this.moved ||= this.streaming; // the address bar has yet to hear of it
    this.held = this.streaming = false;
    // A range input sends no `change` if it ends where it began.
    setTimeout(() => (this.moved ? this.commit() : this.settle()));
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
    const streams = Object.keys(changes).some((name) => this.controls.sliders.get(name)?.stream);
    this.streaming = this.held && streams;
    if (this.streaming && !this.lastId) this.commit();
  }

  show(changes) {
    const { state, live } = this;
    Object.assign(state, changes);
    if (live?.target && state.follow) Object.assign(state, live.target(state.budget));
    this.moved = true;
    this.element.dataset.state = "preview";
    this.frame ??= requestAnimationFrame(() => this.repaint());
  }

  repaint() {
    this.frame = undefined;
    if (this.element.dataset.state === "exact") return;
    const { state, content } = this;
    this.controls.show(state);
    const committed = (name) => state[name] === content.controls.state[name];
    const needsPython = [...this.controls.sliders].some(
      ([name, { stream }]) => stream && !committed(name),
    );
    if (!this.live || this.streaming || needsPython) return;
    const { numbers, marks } = this.live.preview(state);
    if (content.readout)
      this.readout.show(
        state,
        { ...numbers, hunting: content.readout.hunting },
        content.controls.extraDigits,
      );
    this.terms.show(numbers);
    for (const table of this.tables.values()) table.preview(numbers);
    for (const chart of this.charts.values()) paint(chart.element, marks);
  }

  jump() {
    if (this.live?.target) this.show(this.live.target(this.state.budget));
    this.commit({ jump: 1 });
  }

  /** Typed text goes to Python as it is, to be checked there. */
  type(name, text) {
    const value = Number.parseFloat(text.replace("−", "-"));
    const fits = Number.isFinite(this.controls.sliders.get(name).scale.position(value));
    this.note({ [name]: text });
    this.show(fits ? { [name]: value } : {});
    this.commit();
  }

  commit(extra = {}) {
    if (!this.send || (!this.moved && !Object.keys(extra).length)) return;
    Object.assign(this.unconfirmed, extra);
    this.moved = false;
    this.waiting = undefined;
    this.lastId = `${Date.now()}-${Math.random()}`;
    this.element.dataset.state = "waiting";
    // Earlier changes go again, since Streamlit may merge this message with the last.
    this.send({
      id: this.lastId,
      changes: { ...this.unconfirmed, ...(this.streaming && { dragging: 1 }) },
    });
  }

  dispose() {
    for (const watcher of this.watchers) watcher.disconnect();
    for (const chart of this.charts.values()) chart.dispose();
  }
}
