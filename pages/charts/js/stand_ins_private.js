// Plain SVG that stands in for parts of a chart, because a redraw by Plotly takes many frames.
// A stand-in has the class "preview". Its parent is "previewing", which hides Plotly's own parts.

import { axesOf } from "./layout.js";
import { axisOf, FAR, toPixel } from "./plotly_private.js";

const SVG = "http://www.w3.org/2000/svg";

const isDot = (trace) => trace.mode === "markers";
const groupOf = (chart, { uid }) => chart.querySelector(`.scatterlayer .trace${uid}`);

function standIn(parent, part) {
  part.classList.add("preview");
  parent.classList.add("previewing");
  parent.append(part);
  return part;
}

/** A path that looks like this trace. A dot has the shape that Plotly last gave it, if any. */
function pathLike(chart, trace) {
  const path = isDot(trace)
    ? groupOf(chart, trace)?.querySelector(".point")?.cloneNode()
    : document.createElementNS(SVG, "path");
  if (!path) return;
  path.removeAttribute("class");
  if (isDot(trace)) path.style.fill = trace.marker.color;
  else {
    const { color = "none", width, dash } = trace.line;
    path.style.cssText = `fill: ${trace.fillcolor ?? "none"}; stroke: ${color}; stroke-width: ${width}`;
    if (dash !== "solid") path.style.strokeDasharray = dash;
  }
  return path;
}

/** Put a trace's path through these points. `axis` gives an axis by its id. */
function route(path, trace, { x: xs, y: ys }, axis) {
  const [across, up] = [axis(trace.xaxis ?? "x"), axis(trace.yaxis ?? "y")];
  let [outline, pen] = ["", "M"];
  for (let i = 0; i < xs.length; i++) {
    const drawable = Number.isFinite(ys[i]) && Number.isFinite(xs[i]);
    const [x, y] = [toPixel(across, xs[i]), toPixel(up, ys[i])];
    if (drawable) outline += `${pen}${x.toFixed(1)},${y.toFixed(1)}`;
    pen = drawable ? "L" : "M";
  }
  const [name, text] = isDot(trace)
    ? ["transform", `translate(${outline.slice(1) || FAR})`]
    : ["d", outline + (outline && trace.fill ? "Z" : "")];
  if (path.getAttribute(name) !== text) path.setAttribute(name, text);
}

/** Show traces at new coordinates, for a drag. */
export function paint(chart, marks) {
  for (const trace of chart.data) {
    const group = marks[trace.uid] && groupOf(chart, trace);
    const path = group && (group.querySelector(":scope > .preview") ?? pathLike(chart, trace));
    if (!path) continue;
    if (!path.parentNode) standIn(group, path);
    route(path, trace, marks[trace.uid], (id) => axisOf(chart, id));
  }
}

/** Whether one path can stand in for this trace. */
const isSimple = ({ type, mode, fill = "toself", x }) =>
  !type && fill === "toself" && (mode === "markers" ? x.length === 1 : !mode.includes("markers"));

const frameOf = (layout) =>
  JSON.stringify([
    [layout.width, layout.height, layout.paper_bgcolor],
    axesOf(layout).map((name) => [name, layout[name].domain, layout[name].visible]),
  ]);

function draftTraces(chart, traces, axis) {
  const isOff = ({ uid }) => chart.data.some((x) => x.uid === uid && x.visible === "legendonly");
  const layers = new Map();
  for (const [id, { plot }] of Object.entries(chart._fullLayout._plots)) {
    layers.set(id, standIn(plot.node(), document.createElementNS(SVG, "g")));
  }
  for (const trace of traces.filter((trace) => trace.mode !== "none" && !isOff(trace))) {
    const path = pathLike(chart, trace);
    if (!path) continue;
    route(path, trace, trace, axis);
    path.style.opacity = trace.opacity ?? 1;
    path.classList.add("drafted", trace.uid);
    layers.get(trace.xaxis + trace.yaxis)?.append(path);
  }
}

/** The labels, marks and grid lines of an axis. Where Plotly chooses the ticks, it keeps its last. */
function draftTicks(chart, axis) {
  const { _id: id, _offset: offset, tickvals, ticktext } = axis;
  const drawn = axisOf(chart, id);
  const own = drawn.tickvals ? [] : (drawn._vals ?? []).map(({ x, text }) => [x, text]);
  const inView = (marked) =>
    marked
      .map(([value, text]) => [toPixel(axis, value), text])
      .filter(([at, text]) => at > -0.5 && at < axis._length + 0.5 && !text.includes("<"));
  const usual = inView(tickvals?.map((value, k) => [value, ticktext[k]]) ?? own);
  for (const [kind, ticks] of [
    [`.${id}tick > text`, usual],
    [`path.${id}tick`, usual],
    [`path.${id}grid`, usual],
    [`path.${id}zl`, inView([[0, ""]])], // the line at zero
  ]) {
    const model = chart.querySelector(`.cartesianlayer ${kind}`);
    if (!model) continue;
    const isLabel = model.matches("text");
    const parent = (isLabel ? model.parentNode : model).parentNode;
    const group = parent.querySelector(":scope > .preview") ?? document.createElementNS(SVG, "g");
    for (const [at, text] of ticks) {
      const tick = model.cloneNode();
      const place = id[0] === "x" ? [offset + at, 0] : [0, offset + at];
      tick.setAttribute("transform", `translate(${place})`);
      if (isLabel) Object.assign(tick, { textContent: text }).style.display = "";
      group.append(tick);
    }
    standIn(parent, group);
  }
}

/** The words around the plot, by the selector of each part. */
const wordsOf = (traces, layout) => ({
  ".g-gtitle": layout.title.text,
  ".legend": traces.filter((x) => x.showlegend).map((x) => [x.name, x.line.color, x.line.dash]),
  ".colorbar": traces.map(({ marker }) => marker?.colorbar?.ticktext).filter(Boolean),
  ...Object.fromEntries(
    axesOf(layout).map((name) => [`.g-${name.replace("axis", "")}title`, layout[name].title.text]),
  ),
  ...Object.fromEntries(
    layout.annotations.flatMap(({ name, text, x }, k) =>
      name ? [] : [[`.annotation[data-index="${k}"]`, [text, x, layout.xaxis.range]]],
    ),
  ),
});

/**
 * Show new traces, on axes with these `ranges`, in the frame that Plotly last drew. Words that no
 * longer hold are hidden. A figure that does not fit the frame is left to Plotly, with `false`.
 */
export function draft(chart, traces, layout, ranges) {
  if (!traces.every(isSimple) || frameOf(layout) !== frameOf(chart.layout)) return false;
  erase(chart);
  const axis = (id) => {
    const [{ _id, _length, _offset }, name] = [axisOf(chart, id), id.replace(/^(.)/, "$1axis")];
    return { ...layout[name], range: ranges[name], _id, _length, _offset };
  };
  draftTraces(chart, traces, axis);
  for (const name of axesOf(layout)) draftTicks(chart, axis(name.replace("axis", "")));
  const words = wordsOf(traces, layout);
  for (const [part, said] of Object.entries(wordsOf(chart.data, chart.layout))) {
    if (JSON.stringify(said) === JSON.stringify(words[part])) continue;
    chart.querySelector(`.infolayer ${part}`)?.classList.add("previewing");
  }
  return true;
}

/** Move the annotation of this name by so many pixels, or hide it if there is no `shift`. */
export function shiftAnnotation(chart, name, shift, newText) {
  const index = chart.layout.annotations.findIndex((one) => one.name === name);
  const group = chart.querySelector(`.annotation[data-index="${index}"]`);
  if (!group) return;
  group.style.translate = (shift ?? [FAR, 0]).map((by) => `${by}px`).join(" ");
  const text = group.querySelector("text");
  if (newText && !newText.includes("<") && !text.children.length) text.textContent = newText;
}

export function erase(chart) {
  for (const group of chart.querySelectorAll(".annotation")) {
    const text = group.querySelector("text");
    if (group.style.translate && !text.children.length) text.textContent = text.dataset.unformatted;
    group.style.translate = "";
  }
  for (const part of chart.querySelectorAll(".previewing")) part.classList.remove("previewing");
  for (const part of chart.querySelectorAll(".preview")) part.remove();
}
