// One Plotly chart: theme colours, round ticks on warped axes, and redraws that keep the zoom.

import { saveChart } from "./csv.js";
import { erase } from "./plotly_private.js";
import { logTicks, ticks, warpScale } from "./scales.js";

const GRID_ICON = {
  width: 14,
  height: 14,
  path: "M0 1h4v3H0zm5 0h9v3H5zM0 5h4v3H0zm5 0h9v3H5zM0 9h4v3H0zm5 0h9v3H5z",
};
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

const axesOf = (layout) => Object.keys(layout).filter((name) => /^[xy]axis/.test(name));

/** An estimate: left to Plotly, a legend that wraps covers the title and costs a second layout. */
function legendLines(traces, width) {
  const entries = traces
    .filter((trace) => trace.showlegend)
    .map(({ name }) => 45 + 5.7 * name.replace(/<[^>]*>/g, "").length);
  if (entries.reduce((sum, entry) => sum + entry, 0) <= width) return Math.min(entries.length, 1);
  // Once it wraps, every entry is as wide as the widest.
  return Math.ceil(entries.length / Math.max(Math.floor(width / Math.max(...entries)), 1));
}

/** On the page a table may be the key to the curves. A saved image needs its own. */
function withFullLegend(chart) {
  const listed = new Set(chart.data.filter((trace) => trace.showlegend).map(({ name }) => name));
  const unlisted = ({ name, meta, mode }) =>
    name && meta?.columns && mode !== "markers" && !listed.has(name);
  if (chart.data.filter(unlisted).length < 2) return chart;
  const { layout } = chart;
  return {
    data: chart.data.map((trace) => (unlisted(trace) ? { ...trace, showlegend: true } : trace)),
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
function wrapped(text, letters) {
  const lines = [""];
  for (const word of text.split(" ")) {
    const longer = `${lines.at(-1)} ${word}`.trim();
    if (longer.replace(/<[^>]*>/g, "").length > letters && lines.at(-1)) lines.push(word);
    else lines[lines.length - 1] = longer;
  }
  return lines;
}

export class Chart {
  constructor(id, Plotly, onPick) {
    Object.assign(this, { id, Plotly, onPick });
    this.element = document.createElement("div");
    this.element.className = `chart ${id}`;
    this.element.dataset.testid = `chart-${id}`;
    this.element.setAttribute("role", "figure");
  }

  config() {
    const { Plotly } = this;
    const save = (format) => ({
      name: format,
      title: `Download as ${format.toUpperCase()}`,
      icon: format === "png" ? Plotly.Icons.camera : Plotly.Icons.disk,
      click: (chart) => {
        const figure = withFullLegend(chart);
        const { width, height } = figure.layout;
        Plotly.downloadImage(figure, { format, filename: this.id, scale: 2, width, height });
      },
    });
    const numbers = {
      name: "csv",
      title: "Download the numbers as CSV",
      icon: GRID_ICON,
      click: (chart) => saveChart(this.id, chart.data),
    };
    const move = {
      name: "move",
      title: "Drag the point",
      icon: Plotly.Icons.drawcircle,
      click: (chart) => Plotly.relayout(chart, { dragmode: false }),
    };
    const tools = ["zoom2d", "pan2d", "resetScale2d"];
    return {
      displaylogo: false,
      showSendToCloud: false,
      showTips: false,
      typesetMath: false,
      doubleClick: "reset",
      modeBarButtons: [
        this.figure.layout.meta.drags ? [move, ...tools] : tools,
        [save("png"), save("svg"), numbers],
      ],
    };
  }

  /** Ticks for each warped or log axis, over the range that `rangeOf` gives it. */
  ticksFor(layout, rangeOf) {
    return axesOf(layout).flatMap((name) => {
      const [warp, { type, domain = [0, 1] }] = [layout.meta.warps[name], layout[name]];
      if (!warp && type !== "log") return [];
      const length = name[0] === "x" ? layout.width / zoom() - 80 : layout.height / zoom() - 100;
      const count = Math.max(Math.round((length * (domain[1] - domain[0])) / TICK_GAP[name[0]]), 4);
      const range = rangeOf(name);
      return [[name, warp ? ticks(warpScale(warp), range, count) : logTicks(range, count)]];
    });
  }

  /** Take up room. All charts do so before any is drawn, since each affects the others' width. */
  fit({ layout: { meta } }) {
    this.element.classList.remove(...(this.sizes ?? []));
    this.sizes = [...meta.size.split(" "), meta.drags && "draggable"].filter(Boolean);
    this.element.classList.add(...this.sizes);
  }

  /** `marks` gives the coordinates of the traces that come without any. */
  draw(figure, marks = {}) {
    const { element, Plotly } = this;
    const first = !element.data;
    this.figure = figure;
    const [styles, known] = [getComputedStyle(element), {}];
    const lookUp = (name) => (known[name] ??= styles.getPropertyValue(name).trim());
    const scale = zoom();
    const { meta } = figure.layout;
    const { data, layout } = themed(figure, Object.assign(lookUp, { zoom: scale }));
    layout.meta = meta;
    const traces = data.map((trace) =>
      drawable(trace.x ? trace : { ...trace, ...marks[trace.uid] }),
    );
    Object.assign(layout, { width: element.clientWidth, height: element.clientHeight });

    // A zoom lasts for as long as the axis that it was made on.
    const revisions = {};
    for (const name of axesOf(layout)) {
      revisions[name] = JSON.stringify([layout[name].range, layout.meta.warps[name]]);
      layout[name].uirevision = revisions[name];
    }
    const zoomed = (name) => this.revisions?.[name] === revisions[name];
    const rangeOf = (name) => (zoomed(name) ? element.layout : layout)[name].range;
    for (const [name, marked] of this.ticksFor(layout, rangeOf))
      Object.assign(layout[name], marked);
    const widest = Math.max(0, ...(layout.yaxis.ticktext ?? []).map((text) => text.length));
    if (widest) layout.margin.l = Math.max(layout.margin.l, (30 + 6.6 * widest) * scale);
    const title = wrapped(layout.title.text, layout.width / scale / 7.1);
    layout.title.text = title.join("<br>");
    layout.title.pad.t += (title.length > 1) * 12 * scale;
    const legend = legendLines(traces, (layout.width - layout.margin.l - layout.margin.r) / scale);
    layout.margin.t =
      (layout.margin.t ?? (36 + 20 * legend) * scale) + 19 * scale * (title.length - 1);
    this.revisions = revisions;
    layout.uirevision = this.id;

    element.setAttribute("aria-label", figure.layout.title.text);
    this.cachedConfig ??= this.config();
    erase(element);
    Plotly.react(element, traces, layout, this.cachedConfig);
    if (first) this.listen();
  }

  listen() {
    const { element } = this;
    element.on("plotly_relayout", (change) => {
      if (!Object.keys(change).some((key) => key.includes("range"))) return;
      const marked = this.ticksFor(element.layout, (name) => element.layout[name].range);
      const update = marked.flatMap(([name, both]) =>
        Object.entries(both).map(([key, value]) => [`${name}.${key}`, value]),
      );
      if (update.length) this.Plotly.relayout(element, Object.fromEntries(update));
    });
    element.on("plotly_click", ({ points: [point] }) => {
      // A trace may offer its points as choices: "pick" holds settings, with {0} or {1} in their
      // texts for the point's custom data.
      const pick = point?.data.meta?.pick;
      if (!pick) return;
      const filled = (text) => text.replace(/\{(.)\}/, (_, key) => point.customdata[key]);
      this.onPick(Object.fromEntries(Object.entries(pick).map(([k, text]) => [k, filled(text)])));
    });
  }

  dispose() {
    this.Plotly.purge(this.element);
    this.element.remove();
  }
}
