// From a `Figure` of pages/charts/figure.py to what Plotly draws: the theme's colours, round ticks,
// and room for the title, the legend and the labels.

import { annotation, placeLabels, textWidth } from "./labels.js";
import { axisScale, clamp, format, isUneven, logTicks, ticks, warpScale } from "./scales.js";

const TOOL_BAR_HEIGHT = 26;
const SHORT_LABEL = 6; // letters
const LEAST_PLOT = 115; // pixels
const MOST_FOR_LABELS = 0.38; // of the width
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
    const level = layout.yaxis.title.text ? up.value(mark.y[0]) : mark.x[0];
    return { ...trace, ...mark, meta: { level }, ...hover(`${name} ${equals(level)}`) };
  }
  if (!meta.columns) return { ...trace, ...mark };
  const { customdata = mark.x.map((x, k) => [across.value(x), up.value(mark.y[k])]) } = mark;
  const lines = meta.columns.map((column, k) => `${column} ${equals(customdata[0]?.[k] ?? NaN)}`);
  return { ...trace, ...mark, customdata, ...(trace.marker && hover(`<b>${name}</b>`, ...lines)) };
}

export const axesOf = (layout) => Object.keys(layout).filter((name) => /^[xy]axis/.test(name));

/** An estimate: left to Plotly, a legend that wraps covers the title and costs a second layout. */
function legendLines(traces, width, font) {
  const entries = traces
    .filter((trace) => trace.showlegend)
    .map(({ name }) => 45 + textWidth(name, font));
  if (entries.reduce((sum, entry) => sum + entry, 0) <= width) return Math.min(entries.length, 1);
  // Once it wraps, every entry is as wide as the widest.
  return Math.ceil(entries.length / Math.max(Math.floor(width / Math.max(...entries)), 1));
}

/** Plotly cuts off a title that is too long. */
export function wrapped(text, width, font) {
  const lines = [""];
  for (const word of text.split(" ")) {
    const longer = `${lines.at(-1)} ${word}`.trim();
    if (textWidth(longer, font) > width - 8 && lines.at(-1)) lines.push(word);
    else lines[lines.length - 1] = longer;
  }
  return lines;
}

/** Widen the margins until a unit is as long on one axis as on the other. */
function bringToScale({ width, height, margin, xaxis, yaxis }) {
  const [across, up] = [xaxis, yaxis].map(({ range }) => range[1] - range[0]);
  const [wide, tall] = [width - margin.l - margin.r, height - margin.t - margin.b];
  const unit = Math.min(wide / across, tall / up);
  for (const side of "lr") margin[side] += (wide - unit * across) / 2;
  margin.b += tall - unit * up;
}

const plotWidth = ({ width, margin }) => width - margin.l - margin.r;

/** Ticks for each warped or log axis, over the range that `rangeOf` gives it. */
export function ticksFor(layout, rangeOf, scale) {
  return axesOf(layout).flatMap((name) => {
    const [warp, { type, domain = [0, 1] }] = [layout.meta.warps[name], layout[name]];
    if (!warp && type !== "log") return [];
    const length = name[0] === "x" ? plotWidth(layout) / scale : layout.height / scale - 100;
    const count = Math.max(Math.round((length * (domain[1] - domain[0])) / TICK_GAP[name[0]]), 4);
    const range = rangeOf(name);
    const shown = warp && warpScale({ ...warp, centre: warp.centre - warp.offset });
    return [[name, warp ? ticks(shown, range, count) : logTicks(range, count)]];
  });
}

/** The margins at the sides and the top, for the ticks, the labels, the title and the legend. */
function makeRoom(traces, layout, scale, onPaper) {
  const widest = Math.max(0, ...(layout.yaxis.ticktext ?? []).map((text) => text.length));
  if (widest) layout.margin.l = Math.max(layout.margin.l, (30 + 6.6 * widest) * scale);
  if (!layout.meta.toScale) makeRoomForLabels(traces, layout, scale);
  const title = wrapped(layout.title.text, layout.width, { ...layout.font, ...layout.title.font });
  layout.title.text = title.join("<br>");
  layout.title.pad.t += (title.length > 1) * 12 * scale;
  // A legend that starts left of the plot may be as wide as the plot and that margin together.
  const across = layout.width - layout.margin.r;
  const legend = legendLines(traces, across, { ...layout.font, ...layout.legend.font });
  layout.margin.t =
    (layout.margin.t ?? ((title[0] ? 36 : 12) + (legend && 2 + 20 * legend)) * scale) +
    19 * scale * (title.length - 1);
  // With no pointer to hover, the tool bar is always there, so it gets a line of its own.
  if (!onPaper && matchMedia("(hover: none), (width < 40rem)").matches) {
    layout.title.pad.t += TOOL_BAR_HEIGHT;
    layout.margin.t += TOOL_BAR_HEIGHT;
  }
}

/** Widen the right margin. If that would take too much of the width, a legend names the lines. */
function makeRoomForLabels(traces, layout, scale) {
  const untitled = { ...layout, margin: { t: 0, ...layout.margin } };
  const overhang = Math.max(...placeLabels(traces, untitled, scale).map(({ over }) => over));
  if (overhang <= MOST_FOR_LABELS * layout.width) {
    layout.margin.r = Math.max(layout.margin.r, overhang);
    return;
  }
  for (const trace of traces.filter(({ meta, mode }) => meta?.label && mode !== "markers")) {
    const { label, ...meta } = trace.meta;
    Object.assign(trace, { name: trace.name || label, showlegend: true, meta });
  }
}

/** Name each axis's scale, and shrink a title that is longer than its axis. */
function fitAxisTitles(layout) {
  const { width, height, margin } = layout;
  for (const name of axesOf(layout)) {
    const { title, type, range, domain = [0, 1] } = layout[name];
    const warp = layout.meta.warps[name];
    if (!title.text) continue;
    const whole = name[0] === "x" ? width - margin.l : height - margin.t - margin.b;
    const room = 0.9 * whole * (domain[1] - domain[0]); // a legend may stand just above it
    const size = title.font?.size ?? 1.2 * layout.font.size;
    const lengthOf = (text) => textWidth(text, { ...layout.font, size });
    if (warp && isUneven(warpScale(warp), range)) title.text += " (uneven scale)";
    const isRoomy = lengthOf(`${title.text} (log scale)`) < room;
    if (type === "log") title.text += isRoomy ? " (log scale)" : " (log)";
    title.text = title.text.replace(") (", "; ");
    title.font = { size: size * clamp(room / lengthOf(title.text), 0.6, 1) };
  }
}

/** The height that a chart needs for its words, with enough left for its plots and their labels. */
function leastHeight(layout, labels, scale) {
  const plot = Math.max(
    LEAST_PLOT * (layout.xaxis2 || layout.meta.drags === "point" ? 2.2 : 1),
    16 * labels.length,
  );
  return Math.ceil(layout.margin.t + layout.margin.b + plot * scale);
}

/**
 * Plotly's `traces` and `layout` for a figure in a chart, and the `labels` of its lines. `marks`
 * gives the coordinates of the traces that the browser places.
 */
export function laidOut({ element, scale, paper, id }, figure, marks, approximate) {
  const [styles, known] = [getComputedStyle(element), {}];
  const lookUp = (name) => (known[name] ??= styles.getPropertyValue(name).trim());
  const { data, layout } = themed(figure, Object.assign(lookUp, { zoom: scale }));
  // Plotly edits the layout that it is given, so all else reads `figure`, and it gets a copy.
  layout.meta = structuredClone(figure.layout.meta);
  if (layout.meta.drags || layout.meta.opens) layout.dragmode = false;
  const traces = data.map((trace) =>
    drawable(placed(trace, marks[trace.uid], layout, approximate)),
  );
  Object.assign(layout, {
    width: element.clientWidth,
    height: element.clientHeight,
    uirevision: id,
  });
  // With no room for long labels, a chart that is drawn to scale has its table for a key.
  if (layout.meta.toScale && layout.width < 420 * scale) {
    const labelled = traces.filter(({ meta }) => meta?.label?.length > SHORT_LABEL);
    for (const trace of labelled) trace.meta = { ...trace.meta, label: undefined };
  }

  const ranges = {}; // as they will be seen, which differs while the user has zoomed
  for (const name of axesOf(layout)) {
    const [warp, axis, earlier] = [layout.meta.warps[name], layout[name], element.layout?.[name]];
    // A zoom lasts for as long as the axis that it was made on.
    axis.uirevision = JSON.stringify([axis.range, warp]);
    ranges[name] = (earlier?.uirevision === axis.uirevision ? earlier : axis).range;
  }
  const markTicks = () => {
    for (const [name, marked] of ticksFor(layout, (name) => ranges[name], scale))
      Object.assign(layout[name], marked);
  };
  markTicks();

  if (approximate) layout.title.text += " (interpolated)";
  makeRoom(traces, layout, scale, Boolean(paper));
  markTicks(); // again, for the width that the margins have left
  if (layout.meta.toScale) bringToScale(layout);
  fitAxisTitles(layout);
  const labels = placeLabels(traces, layout, scale);
  layout.annotations.push(...labels.map((label) => annotation(label, lookUp("--veil"))));
  layout.legend.x = (4 - layout.margin.l) / plotWidth(layout);
  const needed = paper || layout.meta.toScale ? 0 : leastHeight(layout, labels, scale);
  return { traces, layout, labels, needed };
}
