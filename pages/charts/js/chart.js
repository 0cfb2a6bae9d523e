// One Plotly chart: theme colours, round ticks on warped axes, and redraws that keep the zoom.

import { saveChart } from "./csv.js";
import { annotation, placeLabels, textWidth } from "./labels.js";
import { askForFigure } from "./paper.js";
import { erase, paint, shiftAnnotation } from "./plotly_private.js";
import { axisScale, format, isUneven, logTicks, ticks, warpScale } from "./scales.js";

const GRID_ICON = {
  width: 14,
  height: 14,
  path: "M0 1h4v3H0zm5 0h9v3H5zM0 5h4v3H0zm5 0h9v3H5zM0 9h4v3H0zm5 0h9v3H5z",
};
const TOOL_BAR_HEIGHT = 26;
const TICK_GAP = { x: 66, y: 36 };

/** Charts grow with the page's type, which a presentation enlarges. */
export const zoom = () =>
  Math.max(Number.parseFloat(getComputedStyle(document.documentElement).fontSize) / 15, 1);

/** A copy at the page's size, in which `var(--name)` has its current value. */
function themed(value, lookUp, key = "") {
  if (typeof value === "number" && /^(size|width|thickness|[lrtb])$/.test(key)) {
    return value * lookUp.zoom ** (key === "width" ? 1.8 : 1);
  }
  if (typeof value === "string") {
    const name = /color|family/.test(key) && /^var\((--[\w-]+)\)$/.exec(value)?.[1];
    return name ? lookUp(name) : value;
  }
  if (key === "customdata" || ArrayBuffer.isView(value) || !value) return value;
  if (Array.isArray(value)) return value.map((item) => themed(item, lookUp, key));
  if (typeof value !== "object") return value;
  return Object.fromEntries(Object.entries(value).map(([k, item]) => [k, themed(item, lookUp, k)]));
}

/** Plotly drops a trace with no points, and wants null for a gap. */
function drawable(trace) {
  if (!trace.x?.length) return { ...trace, x: [null], y: [null] };
  const gap = (y) => (typeof y === "string" || Number.isFinite(y) ? y : null);
  return { ...trace, y: Array.from(trace.y, gap) };
}

/** A trace at the coordinates of `mark`, with the true values there for hover and the CSV. */
function placed(trace, mark, layout, approximate) {
  if (!mark) return trace;
  const { name, meta } = trace;
  if (mark.label)
    return placed(
      { ...trace, meta: { ...meta, label: mark.label } },
      { ...mark, label: "" },
      layout,
      approximate,
    );
  const [across, up] = [trace.xaxis, trace.yaxis].map((axis) => axisScale(layout, axis));
  const equals = (value) => `${approximate ? "≈" : "="} ${format(value, approximate ? 4 : 7)}`;
  const hover = (...lines) => ({ hovertemplate: `${lines.join("<br>")}<extra></extra>` });
  if ("level" in meta) {
    const level = up.value(mark.y[0]);
    return { ...trace, ...mark, meta: { level }, ...hover(`${name} ${equals(level)}`) };
  }
  if (!meta.columns) return { ...trace, ...mark };
  const { customdata = mark.x.map((x, k) => [across.value(x), up.value(mark.y[k])]) } = mark;
  const lines = meta.columns.map((column, k) => `${column} ${equals(customdata[0]?.[k] ?? NaN)}`);
  return { ...trace, ...mark, customdata, ...(trace.marker && hover(`<b>${name}</b>`, ...lines)) };
}

const axesOf = (layout) => Object.keys(layout).filter((name) => /^[xy]axis/.test(name));

/** An estimate: left to Plotly, a legend that wraps covers the title and costs a second layout. */
function legendLines(traces, width, font) {
  const entries = traces
    .filter((trace) => trace.showlegend)
    .map(({ name }) => 45 + textWidth(name, font));
  if (entries.reduce((sum, entry) => sum + entry, 0) <= width) return Math.min(entries.length, 1);
  // Once it wraps, every entry is as wide as the widest.
  return Math.ceil(entries.length / Math.max(Math.floor(width / Math.max(...entries)), 1));
}

/** On the page a table may be the key to the curves. A saved image needs its own. */
function allListed(data) {
  const listed = new Set(data.filter((trace) => trace.showlegend).map(({ name }) => name));
  const unlisted = ({ name, meta, mode }) =>
    name && meta?.columns && !meta.label && mode !== "markers" && !listed.has(name);
  if (data.filter(unlisted).length < 2) return data;
  return data.map((trace) => (unlisted(trace) ? { ...trace, showlegend: true } : trace));
}

function withFullLegend(chart) {
  const [data, { layout }] = [allListed(chart.data), chart];
  if (data === chart.data) return chart;
  return {
    data,
    layout: {
      ...layout,
      width: layout.width + 260,
      margin: { ...layout.margin, t: 40, r: layout.margin.r + 240 },
      legend: {
        ...layout.legend,
        orientation: "v",
        xref: "container",
        x: 1,
        xanchor: "right",
        y: 1,
        yanchor: "top",
      },
    },
  };
}

/** Plotly cuts off a title that is too long. */
function wrapped(text, width, font) {
  const lines = [""];
  for (const word of text.split(" ")) {
    const longer = `${lines.at(-1)} ${word}`.trim();
    if (textWidth(longer, font) > width - 8 && lines.at(-1)) lines.push(word);
    else lines[lines.length - 1] = longer;
  }
  return lines;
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

/** Widen the margins until a unit is as long on one axis as on the other. */
function bringToScale({ width, height, margin, xaxis, yaxis }) {
  const [across, up] = [xaxis, yaxis].map(({ range }) => range[1] - range[0]);
  const [wide, tall] = [width - margin.l - margin.r, height - margin.t - margin.b];
  const unit = Math.min(wide / across, tall / up);
  for (const side of "lr") margin[side] += (wide - unit * across) / 2;
  margin.b += tall - unit * up;
}

export class Chart {
  constructor(id, Plotly, onPick, caption) {
    Object.assign(this, { id, Plotly, onPick, caption });
    this.element = document.createElement("div");
    this.element.className = `chart ${id}`;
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
      click: (chart) => {
        const figure = withCaption(withFullLegend(chart), this.caption.brief);
        const { width, height } = figure.layout;
        Plotly.downloadImage(figure, { format, filename: this.fileName, scale: 2, width, height });
      },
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

  /** The chart as it stands, laid out afresh in `stage`. `font` and the sides are in pixels. */
  redrawn(stage, { width, height, font, titled, named }) {
    const copy = new Chart(this.id, this.Plotly);
    const layout = structuredClone(this.figure.layout);
    for (const name of axesOf(layout)) layout[name].range = [...this.element.layout[name].range];
    // What it says to do with the mouse means nothing on paper.
    const title = layout.title.text.replace(/^Drag [^:.]*[:.] (.)/, (_, first) => first);
    layout.title.text = titled ? title.replace(/^[a-z](?=\w)/, (x) => x.toUpperCase()) : "";
    for (const { title } of axesOf(layout).map((name) => layout[name])) {
      [title.text] = title.text.split(" (click ");
      title.font = { size: layout.font.size };
    }
    copy.paper = { scale: font / layout.font.size };
    const footed = (figure) => withCaption(figure, named && this.caption.brief, copy.scale);
    const type = { family: getComputedStyle(stage).fontFamily, size: font };
    const foot = footed({ layout: { ...layout, width, height: 0, font: type } }).layout.height;
    copy.element.style = `width: ${width}px; height: ${height - Math.ceil(foot)}px`;
    stage.append(copy.element);
    copy.draw({ data: allListed(this.figure.data), layout }, this.marks, this.approximate);
    const drawn = footed(copy.element);
    setTimeout(() => copy.dispose()); // Plotly has yet to finish with it
    return { data: drawn.data, layout: { ...drawn.layout, height } };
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

  /** Ticks for each warped or log axis, over the range that `rangeOf` gives it. */
  ticksFor(layout, rangeOf) {
    return axesOf(layout).flatMap((name) => {
      const [warp, { type, domain = [0, 1] }] = [this.figure.layout.meta.warps[name], layout[name]];
      if (!warp && type !== "log") return [];
      const [wide, tall] = [layout.width / this.scale, layout.height / this.scale];
      const length = name[0] === "x" ? wide - 80 : tall - 100;
      const count = Math.max(Math.round((length * (domain[1] - domain[0])) / TICK_GAP[name[0]]), 4);
      const range = rangeOf(name);
      const shown = warp && warpScale({ ...warp, centre: warp.centre - warp.offset });
      return [[name, warp ? ticks(shown, range, count) : logTicks(range, count)]];
    });
  }

  /** Take up room. All charts do so before any is drawn, since each affects the others' width. */
  fit(figure) {
    this.element.classList.toggle("awaited", !figure);
    if (!figure) return;
    const { meta } = figure.layout;
    this.element.classList.remove(...(this.sizes ?? []));
    this.sizes = [...meta.size.split(" "), meta.drags && "draggable"].filter(Boolean);
    this.element.classList.add(...this.sizes);
  }

  /** `marks` gives the coordinates of the traces that the browser places. */
  draw(figure, marks = {}, approximate = false) {
    const { element, Plotly } = this;
    const first = !element.data && !this.paper;
    Object.assign(this, { figure, marks, approximate });
    this.fileName = approximate ? `${this.id}-interpolated` : this.id;
    this.setOutdated(false);
    element.classList.remove("behind");
    const [styles, known] = [getComputedStyle(element), {}];
    const lookUp = (name) => (known[name] ??= styles.getPropertyValue(name).trim());
    const { scale } = this;
    const { data, layout } = themed(figure, Object.assign(lookUp, { zoom: scale }));
    // Plotly edits the layout that it is given, so all else reads `figure`, and it gets a copy.
    layout.meta = structuredClone(figure.layout.meta);
    if (layout.meta.drags || layout.meta.opens) layout.dragmode = false;
    if (layout.meta.opens) element.tabIndex = 0;
    const traces = data.map((trace) =>
      drawable(placed(trace, marks[trace.uid], layout, approximate)),
    );
    Object.assign(layout, { width: element.clientWidth, height: element.clientHeight });
    // With no room for labels, such a chart has the table above it for its key.
    if (element.classList.contains("keyed") && layout.width < 330 * scale) {
      for (const trace of traces) trace.meta = { ...trace.meta, label: undefined };
    }

    // A zoom lasts for as long as the axis that it was made on.
    const revisions = {};
    for (const name of axesOf(layout)) {
      revisions[name] = JSON.stringify([layout[name].range, layout.meta.warps[name]]);
      layout[name].uirevision = revisions[name];
      const [warp, { title, range }] = [layout.meta.warps[name], layout[name]];
      if (warp && title.text && isUneven(warpScale(warp), range)) title.text += " (uneven scale)";
    }
    const zoomed = (name) => this.revisions?.[name] === revisions[name];
    const rangeOf = (name) => (zoomed(name) ? element.layout : layout)[name].range;
    for (const [name, marked] of this.ticksFor(layout, rangeOf))
      Object.assign(layout[name], marked);
    const widest = Math.max(0, ...(layout.yaxis.ticktext ?? []).map((text) => text.length));
    if (widest) layout.margin.l = Math.max(layout.margin.l, (30 + 6.6 * widest) * scale);
    const title = wrapped(
      layout.title.text + (approximate ? " (interpolated)" : ""),
      layout.width,
      { ...layout.font, ...layout.title.font },
    );
    layout.title.text = title.join("<br>");
    layout.title.pad.t += (title.length > 1) * 12 * scale;
    const across = layout.width - layout.margin.l - layout.margin.r;
    const legend = legendLines(traces, across, { ...layout.font, ...layout.legend.font });
    layout.margin.t =
      (layout.margin.t ?? ((title[0] ? 36 : 12) + 20 * legend) * scale) +
      19 * scale * (title.length - 1);
    // With no pointer to hover, the tool bar is always there, so it gets a line of its own.
    if (!this.paper && matchMedia("(hover: none), (width < 40rem)").matches) {
      layout.title.pad.t += TOOL_BAR_HEIGHT;
      layout.margin.t += TOOL_BAR_HEIGHT;
    }
    if (layout.meta.toScale) bringToScale(layout);
    else {
      const overhangs = placeLabels(traces, layout, scale).map(({ over }) => over);
      layout.margin.r = Math.max(layout.margin.r, ...overhangs);
    }
    this.frame = structuredClone({ ...layout, annotations: [] });
    this.labels = placeLabels(traces, layout, scale);
    layout.annotations.push(...this.labels.map((label) => annotation(label, lookUp("--veil"))));
    this.revisions = revisions;
    layout.uirevision = this.id;

    element.setAttribute("aria-label", figure.layout.title.text);
    this.cachedConfig ??= this.config();
    erase(element);
    Plotly.react(element, traces, layout, this.cachedConfig);
    if (first) this.listen();
  }

  /** Show `marks` during a drag. The labels follow their lines. A chart that is left behind fades. */
  preview(marks, isNewCase) {
    const { element } = this;
    const follows = this.figure.data.some(({ uid }) => uid in marks);
    element.classList.toggle("behind", Boolean(isNewCase) && !follows);
    paint(element, marks);
    if (!this.labels.some(({ trace }) => trace.uid in marks)) return;
    const traces = this.labels.map(({ trace }) => ({ ...trace, ...marks[trace.uid] }));
    const { xaxis, yaxis } = element.layout; // which the user may have zoomed
    const [before, now] = [this.labels.map(({ trace }) => trace), traces].map((lines) =>
      placeLabels(lines, { ...this.frame, xaxis, yaxis }, zoom()),
    );
    for (const { trace, left, y } of before) {
      const moved = now.find((label) => label.trace.uid === trace.uid);
      shiftAnnotation(
        element,
        trace.uid,
        moved && [moved.left - left, y - moved.y],
        marks[trace.uid]?.label,
      );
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
    element.on("plotly_doubleclick", () => this.reset());
    element.on("plotly_relayout", (change) => {
      if ("dragmode" in change) element.classList.toggle("tooled", Boolean(change.dragmode));
      if (!Object.keys(change).some((key) => key.includes("range"))) return;
      const marked = this.ticksFor(element.layout, (name) => element.layout[name].range);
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
