// One Plotly chart: its tools, its images, and redraws that keep the zoom.

import { saveChart } from "./csv.js";
import { element } from "./dom.js";
import { explain } from "./glossary.js";
import { saveImage } from "./image.js";
import { placeLabels } from "./labels.js";
import { axesOf, laidOut, ticksFor, wrapped, zoom } from "./layout.js";
import { askForFigure } from "./paper.js";
import { erase, paint, shiftAnnotation } from "./stand_ins_private.js";

const CAPTION_HEIGHT = 24; // pixels, for one line under an image
const GRID_ICON = {
  width: 14,
  height: 14,
  path: "M0 1h4v3H0zm5 0h9v3H5zM0 5h4v3H0zm5 0h9v3H5zM0 9h4v3H0zm5 0h9v3H5z",
};

function isSame(a, b) {
  if (Object.is(a, b)) return true;
  if (!a || !b || typeof a !== "object" || typeof b !== "object") return false;
  if ("length" in a) return a.length === b.length && a.every((item, k) => isSame(item, b[k]));
  return Object.keys({ ...a, ...b }).every((key) => isSame(a[key], b[key]));
}

/** A saved image says at its foot what case it shows. That is plain text, which may be a user's. */
function withCaption({ data, layout }, caption, scale = zoom()) {
  if (!caption) return { data, layout };
  const escaped = caption.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  const lines = wrapped(escaped, layout.width, layout.font);
  const room = (8 + 16 * lines.length) * scale;
  const foot = {
    text: lines.join("<br>"),
    ...{ xref: "paper", x: 0, xanchor: "left", xshift: 2 - layout.margin.l, align: "left" },
    ...{ yref: "paper", y: 0, yanchor: "top", yshift: -layout.margin.b - 2, showarrow: false },
  };
  const margin = { ...layout.margin, b: layout.margin.b + room };
  const annotations = [...(layout.annotations ?? []), foot];
  return { data, layout: { ...layout, margin, annotations, height: layout.height + room } };
}

export class Chart {
  constructor(id, Plotly, onPick, caption) {
    Object.assign(this, { id, Plotly, onPick, caption });
    this.element = element("div", { className: `chart ${id}` });
    this.element.dataset.testid = `chart-${id}`;
    this.element.setAttribute("role", "figure");
  }

  config() {
    const { Plotly } = this;
    const save = (format) => ({
      name: format,
      attr: "save",
      title: `Download as ${format.toUpperCase()}`,
      icon: format === "png" ? Plotly.Icons.camera : Plotly.Icons.disk,
      click: () => saveImage(Plotly, this.snapshot(), this.fileName, format),
    });
    const paper = {
      name: "paper",
      attr: "save",
      title: "Save a figure for a paper",
      icon: Plotly.Icons.autoscale,
      click: () => askForFigure(this),
    };
    const numbers = {
      name: "csv",
      attr: "save",
      title: "Download the numbers as CSV",
      icon: GRID_ICON,
      click: (chart) => saveChart(this.fileName, chart.data),
    };
    const move = {
      name: "move",
      title: "Drag the point",
      icon: Plotly.Icons.drawcircle,
      click: (chart) => Plotly.relayout(chart, { dragmode: false }),
    };
    // Plotly's own button returns to the ranges of the first figure that the chart ever held.
    const reset = {
      name: "reset",
      title: "Reset axes",
      icon: Plotly.Icons.home,
      click: () => this.reset(),
    };
    const { drags, opens } = this.figure.layout.meta;
    const tools = ["zoom2d", "pan2d", reset];
    return {
      displaylogo: false,
      showSendToCloud: false,
      showTips: false,
      typesetMath: false,
      doubleClick: false,
      modeBarButtons: [
        ...(opens ? [] : [drags ? [move, ...tools] : tools]),
        [save("png"), save("svg"), paper, numbers],
      ],
    };
  }

  /** The chart as an image of its present size, in the page's colours. */
  snapshot() {
    const { width, height, font } = this.drawn.layout;
    const size = { width, height: height + CAPTION_HEIGHT * zoom(), font: font.size };
    return this.redraw({ ...size, titled: true, named: true });
  }

  /** Lay the chart out afresh, in a font that an image can use. Sizes are in pixels. */
  redraw({ isOnWhite, ...look }) {
    const stage = element("div", { className: isOnWhite ? "fdiv-board stage on-white" : "stage" });
    this.element.closest(".fdiv-board").append(stage);
    try {
      return this.redrawIn(stage, look);
    } finally {
      stage.remove();
    }
  }

  redrawIn(stage, { width, height, font, titled, named }) {
    const copy = new Chart(this.id, this.Plotly);
    const layout = structuredClone(this.figure.layout);
    for (const name of axesOf(layout)) layout[name].range = [...this.element.layout[name].range];
    // What it says to do with the mouse means nothing on paper.
    const { bareTitles } = layout.meta;
    layout.title.text = titled ? bareTitles.title : "";
    for (const name of axesOf(layout)) {
      Object.assign(layout[name].title, {
        text: bareTitles[name],
        font: { size: layout.font.size },
      });
    }
    copy.paper = { scale: font / layout.font.size };
    const footed = (figure) => withCaption(figure, named && this.caption.brief, copy.scale);
    const type = { family: getComputedStyle(stage).fontFamily, size: font };
    const foot = footed({ layout: { ...layout, width, height: 0, font: type } }).layout.height;
    copy.element.style = `width: ${width}px; height: ${height - Math.ceil(foot)}px`;
    stage.append(copy.element);
    copy.draw({ data: this.figure.data, layout }, this.marks, this.approximate);
    const drawn = footed(copy.element);
    setTimeout(() => copy.dispose()); // Plotly has yet to finish with it
    return { data: drawn.data, layout: { ...drawn.layout, height } };
  }

  get fileName() {
    return this.caption.nameFile(this.approximate ? `${this.id}-interpolated` : this.id);
  }

  /** Whether its box has changed in size since it was drawn, as when a neighbour has gone. */
  get isResized() {
    const { width, height } = this.drawn?.layout ?? {};
    const { clientWidth, clientHeight } = this.element;
    return Boolean(this.drawn) && (width !== clientWidth || height !== clientHeight);
  }

  get scale() {
    return this.paper?.scale ?? zoom();
  }

  reset() {
    const { layout } = this.figure;
    const ranges = axesOf(layout).map((name) => [`${name}.range`, [...layout[name].range]]);
    this.Plotly.relayout(this.element, Object.fromEntries(ranges));
  }

  /** A saved page cannot redraw a chart that has no preview. */
  setOutdated(outdated) {
    this.element.classList.toggle("outdated", outdated);
    this.element.inert = outdated;
  }

  /** Take up room. All charts do so before any is drawn, since each affects the others' width. */
  fit(figure) {
    this.element.classList.toggle("awaited", !figure);
    if (!figure) return;
    const { meta } = figure.layout;
    const sizes = [...meta.size.split(" "), meta.drags && "draggable"].filter(Boolean);
    if (isSame(sizes, this.sizes)) return;
    this.element.classList.remove(...(this.sizes ?? []));
    this.element.classList.add(...sizes);
    this.sizes = sizes;
  }

  /** `marks` gives the coordinates of the traces that the browser places. */
  draw(figure, marks = {}, approximate = false) {
    const { element, Plotly } = this;
    const first = !element.data && !this.paper;
    Object.assign(this, { figure, marks, approximate });
    this.setOutdated(false);
    element.classList.remove("behind");
    const { needed, ...laid } = laidOut(this, figure, marks, approximate);
    element.style.setProperty("--needed", `${needed}px`);
    const hasGrown = element.clientHeight !== laid.layout.height;
    const { traces, layout, labels } = hasGrown ? laidOut(this, figure, marks, approximate) : laid;
    erase(element);
    if (isSame({ traces, layout }, this.drawn)) return; // Plotly would take as long again
    this.labels = labels;
    this.drawn = { traces, layout: structuredClone(layout) }; // Plotly edits its own layout
    if (layout.meta.opens) element.tabIndex = 0;
    element.setAttribute("aria-label", figure.layout.title.text);
    this.cachedConfig ??= this.config();
    Plotly.react(element, traces, layout, this.cachedConfig);
    if (first) this.listen();
  }

  /** Show `marks` during a drag. The labels follow their lines. A chart that is left behind fades. */
  preview(marks, isNewCase) {
    const { element } = this;
    if (!this.drawn) return;
    const follows = this.figure.data.some(({ uid }) => uid in marks);
    element.classList.toggle("behind", Boolean(isNewCase) && !follows);
    paint(element, marks);
    if (!this.labels.some(({ trace }) => trace.uid in marks)) return;
    const traces = this.labels.map(({ trace }) => ({ ...trace, ...marks[trace.uid] }));
    const { xaxis, yaxis } = element.layout; // which the user may have zoomed
    const [before, now] = [this.labels.map(({ trace }) => trace), traces].map((lines) =>
      placeLabels(lines, { ...this.drawn.layout, xaxis, yaxis }, zoom()),
    );
    for (const { trace, left, y } of before) {
      const moved = now.find((label) => label.trace.uid === trace.uid);
      const shift = moved && [moved.left - left, y - moved.y];
      shiftAnnotation(element, trace.uid, shift, moved && marks[trace.uid]?.label);
    }
  }

  /** Whether any of it is in the window. */
  get inView() {
    const { top, bottom } = this.element.getBoundingClientRect();
    return top < window.innerHeight - 40 && bottom > 0;
  }

  listen() {
    const { element } = this;
    // A swipe scrolls the page, until the user has picked one of the chart's tools.
    const scroll = (event) => element.classList.contains("tooled") || event.stopPropagation();
    element.addEventListener("touchstart", scroll, { capture: true, passive: true });
    const open = ({ target, key = "Enter" }) => {
      const isMeant = key === "Enter" && !target.closest(".modebar");
      if (isMeant && this.figure.layout.meta.opens)
        this.onPick(() => this.figure.layout.meta.opens);
    };
    for (const type of ["click", "keydown"]) element.addEventListener(type, open);
    const explainTitles = () =>
      explain(element.querySelector(".infolayer"), element.closest(".fdiv-board") ?? element);
    element.on("plotly_afterplot", explainTitles);
    explainTitles();
    element.on("plotly_doubleclick", () => this.reset());
    element.on("plotly_relayout", (change) => {
      if ("dragmode" in change) element.classList.toggle("tooled", Boolean(change.dragmode));
      if (!Object.keys(change).some((key) => key.includes("range"))) return;
      // Plotly drops an empty object, such as `warps`, from its own copy of `meta`.
      const layout = { ...element.layout, meta: this.figure.layout.meta };
      const marked = ticksFor(layout, (name) => layout[name].range, this.scale);
      const update = marked.flatMap(([name, both]) =>
        Object.entries(both).map(([key, value]) => [`${name}.${key}`, value]),
      );
      if (update.length) this.Plotly.relayout(element, Object.fromEntries(update));
    });
    element.on("plotly_click", ({ points: [point] }) => {
      if (point?.data.meta.pick) this.onPick(() => this.picked(point.data.uid, point.pointNumber));
    });
  }

  /** The settings that a point stands for. In their texts, {0} is its first value, and so on. */
  picked(uid, index) {
    const { meta, customdata } = this.figure.data.find((trace) => trace.uid === uid) ?? {};
    const values = [index].flat().reduce((table, k) => table?.[k], customdata);
    const filled = (text) => text.replace(/\{(.)\}/, (_, k) => values[k]);
    return Object.fromEntries(Object.entries(meta?.pick ?? {}).map(([k, x]) => [k, filled(x)]));
  }

  dispose() {
    this.Plotly.purge(this.element);
    this.element.remove();
  }
}
