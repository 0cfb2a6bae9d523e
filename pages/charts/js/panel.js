// The chart component. It shows a `Panel` of pages/charts/panel.py, previews a drag, and sends the
// change to Python on release.

import { Caption } from "./caption.js";
import { post, settled } from "./channel.js";
import { Chart } from "./chart.js";
import { Controls } from "./controls.js";
import { Densities } from "./densities.js";
import { element } from "./dom.js";
import { makeDraggable } from "./dragging.js";
import { Frames } from "./frames.js";
import { explain } from "./glossary.js";
import { openLink } from "./history.js";
import { zoom } from "./layout.js";
import { Marks } from "./marks.js";
import { Planes } from "./planes.js";
import { Readout } from "./readout.js";
import { parseNumber } from "./scales.js";
import { Table } from "./table.js";
import { Tangents } from "./tangents.js";
import { Terms } from "./terms.js";
import { Triangle } from "./triangle.js";

// Each places marks by trace uid: `still` for given numbers, and `preview` during a drag.
const LIVE = {
  densities: Densities,
  plane: Marks,
  planes: Planes,
  tangents: Tangents,
  triangle: Triangle,
};

// By the key of a board: its panel, and the last message that had its late charts.
const panels = new Map();
const rests = new Map();

/** The inverse of `encode` in pages/charts/bundle.py. */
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

/** A chart that is `steady` keeps its ranges during a drag, so nothing moves under the pointer. */
function holdAxes({ layout }, earlier) {
  if (!earlier) return;
  for (const name of layout.meta.steady) {
    if (name in earlier.layout) layout[name].range = earlier.layout[name].range;
  }
}

/** Where the preview runs ahead, an answer's numbers are for a moment ago. */
function markAsBehind({ layout }) {
  for (const label of layout.annotations) label.text = label.text.replace(/= (?=[^ +]+<)/, "≈ ");
}

export class Panel {
  constructor(host, Plotly) {
    this.Plotly = Plotly;
    this.charts = new Map();
    this.tables = new Map();
    this.changes = {}; // that have not been sent yet
    this.undrawn = [];
    this.caption = new Caption();
    this.controls = new Controls(this);
    this.readout = new Readout();
    this.terms = new Terms();
    this.grid = element("div", { className: "charts" });
    const parts = [this.caption, this.readout, this.terms, this.controls].map((x) => x.element);
    // Checks outside the project wait on this class, with its `data-state` and `data-version`.
    this.element = element("div", { className: "fdiv-board" }, ...parts, this.grid);
    host.append(this.element);

    // Streamlit changes the theme without a rerun, by restyling the elements above us.
    // Looking at styles before the next frame would make the browser compute them once more.
    const refit = () => this.refit();
    const soon = () => requestAnimationFrame(refit);
    this.watchers = [new ResizeObserver(refit), new MutationObserver(soon)];
    this.watchers[0].observe(this.element);
    for (let above = host; above; above = above.parentElement) {
      this.watchers[1].observe(above, { attributeFilter: ["class", "style"] });
    }
  }

  /** A saved page has no `sender`: there, the preview is all there is. */
  receive({ content, sender, acknowledged, problems = {}, stamp }) {
    Object.assign(this, { sender, problems, waiting: content && { ...content, stamp } });
    this.element.classList.toggle("saved", !sender);
    if (acknowledged >= this.sent?.id) this.sent = undefined;
    if (!this.streaming || this.sent) return this.settle();
    // The slider stays under the pointer, and only the rest follows the answer.
    const earlier = this.figures;
    this.accept();
    for (const id in this.figures) {
      holdAxes(this.figures[id], earlier[id]);
      if (this.live?.runsAhead) markAsBehind(this.figures[id]);
    }
    this.draw();
    this.repaint();
    if (this.moved) this.commit();
  }

  accept() {
    this.content = decoded(this.waiting);
    this.waiting = undefined;
    const { sliders = [], follow } = this.content.controls ?? {};
    this.answered = { ...Object.fromEntries(sliders.map((x) => [x.name, x.value])), follow };
    this.live = this.content.live && new LIVE[this.content.live.kind](this.content, this.answered);
    this.complete();
  }

  /** Take in the late charts, if they have come. Until then, the last ones keep their place. */
  complete() {
    const { content } = this;
    const rest = rests.get(this.sender);
    this.awaitsRest = content.awaitsRest && rest?.stamp !== content.stamp;
    const added = content.awaitsRest && !this.awaitsRest ? rest : { frames: [] };
    this.figures = { ...content.figures, ...added.figures };
    const whole = { ...content, figures: this.figures };
    const frames = [...content.frames, ...added.frames].map((one) => new Frames(one, whole));
    this.frames = new Map(frames.map((one) => [one.slider, one]));
  }

  /** Draw the late charts. They only add to what is shown, so a drag need not end first. */
  takeRest() {
    const rest = rests.get(this.sender);
    if (rest.stamp !== this.content?.stamp) return;
    this.complete();
    this.drawCharts(Object.keys(rest.figures));
    this.repaint();
  }

  /** Show the newest answer, unless the user is already ahead of it. */
  settle() {
    if (!this.waiting || (this.content && (this.held || this.sent || this.moved))) return;
    this.accept();
    this.state = { ...this.answered };
    this.controls.configure(this.content.controls);
    this.controls.complain(this.problems);
    if (!this.sender) this.controls.keepOnlyPreviewed(this);
    this.element.dataset.state = "drawing";
    this.draw();
  }

  /** Whether a preview follows the pointer between answers. Those are then drawn a chart a frame. */
  get isRunningAhead() {
    return Boolean(this.streaming && this.live?.runsAhead);
  }

  get isAsAnswered() {
    return ["drawing", "exact"].includes(this.element.dataset.state);
  }

  appearance() {
    return `${this.element.clientWidth} ${window.innerHeight} ${isDark(this.element)} ${zoom()}`;
  }

  refit() {
    if (!this.content || !this.element.clientWidth) return;
    const isDue = (id) => this.charts.get(id).isResized && !this.undrawn.includes(id);
    const resized = Object.keys(this.figures).filter(isDue);
    if (this.drawnAs !== this.appearance()) this.draw();
    else if (resized.length) this.drawCharts(resized);
    else return;
    if (this.isAsAnswered) return;
    if (this.sender) this.repaint();
    else this.keepPreview();
  }

  draw() {
    const { caption, tables, readout, terms } = this.content;
    this.element.classList.toggle("quiet", this.content.hidesReadout);
    this.element.classList.remove("other-loss");
    this.controls.show(this.state);
    this.caption.configure(caption, this.content.ownData);
    this.caption.show(this.answered);
    this.readout.configure(readout);
    this.readout.show(this.answered, readout);
    this.terms.configure(terms);
    this.terms.show(terms?.numbers);
    this.keep(this.tables, tables, (id) => new Table(id, this.caption, (x) => this.pick(x)));
    for (const [id, table] of this.tables) table.draw(tables[id], this.content.private);
    for (const { element } of [this.caption, this.terms, this.controls]) explain(element);
    this.marks = this.live?.still(this.answered, readout ?? terms?.numbers);
    // These come after all the changes above, since each look at the page makes it be laid out.
    this.element.classList.toggle("dark", isDark(this.element));
    this.drawnAs = this.appearance();
    this.drawCharts(Object.keys(this.figures));
  }

  /** Draw the charts in the window at once, and the others one at a time after that. */
  drawCharts(ids) {
    const kept = this.awaitsRest ? Object.fromEntries(this.charts) : {};
    this.keep(this.charts, { ...this.figures, ...kept }, (id) => this.newChart(id));
    for (const [id, chart] of this.charts) chart.fit(this.figures[id]);
    const due = [...new Set([...this.undrawn, ...ids])].filter((id) => id in this.figures);
    const seen = due.filter((id) => this.charts.get(id).inView);
    this.undrawn = [...seen, ...due.filter((id) => !seen.includes(id))];
    this.drawUndrawn(this.isRunningAhead ? 0 : seen.length);
  }

  /** Draw one more chart, once the browser has painted. */
  drawNext() {
    this.stopDrawing();
    const { dataset } = this.element;
    if (this.undrawn.length) {
      this.nextFrame = requestAnimationFrame(() => {
        this.timer = setTimeout(() => {
          this.drawUndrawn(1);
          if (this.isRunningAhead) this.repaint();
        });
      });
    } else if (dataset.state === "drawing" && !this.awaitsRest) {
      dataset.version = Number(dataset.version ?? 0) + 1;
      dataset.state = "exact";
    }
  }

  stopDrawing() {
    cancelAnimationFrame(this.nextFrame);
    clearTimeout(this.timer);
  }

  drawUndrawn(count = this.undrawn.length) {
    for (const id of this.undrawn.splice(0, count)) {
      this.charts.get(id).draw(this.figures[id], this.marks);
    }
    this.drawNext();
  }

  /** Make `shown` hold one part for each id of `wanted`. */
  keep(shown, wanted, make) {
    for (const [id, part] of shown) {
      if (id in wanted) continue;
      this.watchers[0].unobserve(part.element);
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
    const chart = new Chart(id, this.Plotly, (settingsNow) => this.pick(settingsNow), this.caption);
    makeDraggable(chart, this);
    this.watchers[0].observe(chart.element);
    return chart;
  }

  /** A click on a chart that offers its points as choices. One may name another `page`. */
  async pick(settingsNow) {
    if (!this.sender) return;
    document.activeElement?.blur(); // sends whatever was being typed
    this.element.style.cursor = "progress";
    await settled();
    this.element.style.cursor = "";
    const { page, ...settings } = settingsNow();
    if (page === undefined) this.commit(settings);
    else openLink(page, settings);
  }

  /** A drag has begun: no redraw may disturb it. */
  hold() {
    if (document.activeElement?.matches('[type="text"], textarea')) document.activeElement.blur();
    this.held = true;
    // Words that wrap as their digits change would move the chart or the slider under the pointer.
    const words = [this.caption, this.readout, this.terms, ...this.tables.values()];
    const heights = words.map(({ element }) => `${element.getBoundingClientRect().height}px`);
    for (const [k, { element }] of words.entries()) element.style.height = heights[k];
    const done = new AbortController();
    const release = () => {
      done.abort();
      for (const { element } of words) element.style.height = "";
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

  /** Note changes for the next commit. Placing the point by hand ends following the optimum. */
  note(changes) {
    if ("lam" in changes || "c" in changes) {
      const { follow, lam, c } = this.state;
      delete this.changes.placement;
      if (follow) Object.assign(this.changes, { follow: 0, lam, c });
      this.state.follow = false;
    }
    const along = Object.keys(changes).map((name) => this.controls.sliders.get(name)?.also);
    Object.assign(this.changes, ...along, changes);
  }

  /** A chart that is drawn along one slider comes up into view while that slider is in use. */
  summon(name) {
    for (const { element, figure } of this.charts.values()) {
      element.classList.toggle("wanted", figure?.layout.meta.drags === name);
    }
  }

  move(changes) {
    this.note(changes);
    this.show(changes);
    const streams = Object.keys(changes).some((name) => this.controls.sliders.get(name)?.stream);
    this.streaming = this.held && streams;
    if (this.streaming && !this.sent) this.commit();
  }

  show(changes) {
    const { state, live } = this;
    Object.assign(state, changes);
    [this.lastMoved] = Object.keys(changes);
    if (live?.target && state.follow) Object.assign(state, live.target(state.budget));
    this.moved = true;
    this.controls.complain({});
    this.element.dataset.state = "preview";
    this.frame ??= requestAnimationFrame(() => this.repaint());
  }

  /** What can preview the sliders that have moved. `Frames` can follow only their own. */
  previewer() {
    const moved = [...this.controls.sliders].filter(([x]) => this.state[x] !== this.answered[x]);
    const streams = this.streaming || moved.some(([, { stream }]) => stream);
    if (streams) return this.live?.runsAhead ? this.live : undefined;
    const framed = moved.find(([name]) => this.frames.has(name) || this.live?.ignores?.(name));
    if (framed) return moved.length === 1 ? this.frames.get(framed[0]) : undefined;
    return this.frames.get(this.lastMoved) ?? this.live;
  }

  /** The preview of the present state, if the browser can give one. */
  repaint() {
    this.frame = undefined;
    if (this.isAsAnswered) return;
    const { state } = this;
    this.controls.show(state);
    const previewer = this.previewer();
    if (!previewer) return;
    const preview = previewer.preview(state);
    this.element.classList.toggle("other-loss", Boolean(preview.words?.loss));
    if (!this.isRunningAhead) this.drawUndrawn();
    this.caption.show(state, preview.words);
    this.readout.show(state, preview.numbers, !this.sender);
    this.terms.show(preview.numbers);
    if (!preview.keepsTables)
      for (const table of this.tables.values()) table.preview(preview.numbers);
    const isNewCase = previewer.changesCase?.(state);
    for (const id in this.figures) this.charts.get(id).preview(preview.marks, isNewCase);
    return preview;
  }

  /** On a saved page, make the preview the charts' own data, for hover, images and CSV. */
  keepPreview() {
    const isAsSaved = ([name, value]) => name === "follow" || value === this.answered[name];
    if (Object.entries(this.state).every(isAsSaved)) {
      this.element.dataset.state = "drawing";
      return this.draw();
    }
    const { numbers, marks } = this.repaint();
    const all = { ...this.live.still(this.state, numbers), ...marks };
    for (const chart of this.charts.values()) {
      if (chart.figure.data.some(({ uid }) => uid in all)) chart.draw(chart.figure, all, true);
      else chart.setOutdated(this.live.changesCase(this.state));
    }
  }

  jump() {
    if (this.live?.target) this.show(this.live.target(this.state.budget));
    this.commit({ placement: "optimum" });
  }

  /** Typed text goes to Python as it is, to be checked there. */
  type(name, text) {
    const [value, slider] = [parseNumber(text), this.controls.sliders.get(name)];
    const fits = slider.reaches(value) || value === this.answered[name];
    if (!fits && !this.sender) {
      this.controls.show(this.state);
      return this.controls.complain({ [name]: slider.whyNot(text, value) });
    }
    const { follow } = this.state;
    this.note({ [name]: text });
    // Text that may be refused must not also end following the optimum.
    if (follow && !(name === "lam" ? value > 0 : Number.isFinite(value)))
      this.changes = { [name]: text };
    if (fits) this.show({ [name]: value });
    else slider.awaited = true;
    this.moved = true;
    this.commit();
  }

  commit(extra) {
    if (!this.moved && !extra) return;
    const changes = Object.entries({ ...this.changes, ...extra }).map(([k, x]) => [k, String(x)]);
    Object.assign(this, { changes: {}, moved: false, waiting: undefined });
    if (!this.sender) return this.keepPreview();
    this.element.dataset.state = "waiting";
    const { sender, streaming: dragging } = this;
    this.sent = post({ sender, dragging, changes: Object.fromEntries(changes) });
  }

  dispose() {
    this.stopDrawing();
    if (panels.get(this.sender) === this) panels.delete(this.sender);
    for (const watcher of this.watchers) watcher.disconnect();
    for (const chart of this.charts.values()) chart.dispose();
  }
}

export function mount(host, data, { Plotly }) {
  if (data.restOf) {
    rests.set(data.restOf, { ...decoded(data.content), stamp: data.stamp });
    return panels.get(data.restOf)?.takeRest();
  }
  if (!host.isConnected) return; // the user has already gone on to another step
  host.panel ??= new Panel(host, Plotly);
  panels.set(data.sender, host.panel);
  host.panel.receive(data);
}
