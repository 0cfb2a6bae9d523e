// Plain SVG that stands in for parts of a chart, because a redraw by Plotly takes many frames.
// A stand-in has the class "preview". Its parent is "previewing", which hides Plotly's own parts.

import { axisOf, FAR, toPixel } from "./plotly_private.js";

const SVG = "http://www.w3.org/2000/svg";

const isDot = (trace) => trace.mode === "markers";
// An annotation that is out of view has no text.
const isPlain = (text) => text?.children.length === 0;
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

/** Move the annotation of this name by so many pixels, or hide it if there is no `shift`. */
export function shiftAnnotation(chart, name, shift, newText) {
  const index = chart.layout.annotations.findIndex((one) => one.name === name);
  const group = chart.querySelector(`.annotation[data-index="${index}"]`);
  if (!group) return;
  group.style.translate = (shift ?? [FAR, 0]).map((by) => `${by}px`).join(" ");
  const text = group.querySelector("text");
  if (newText && !newText.includes("<") && isPlain(text)) text.textContent = newText;
}

export function erase(chart) {
  for (const group of chart.querySelectorAll(".annotation")) {
    const text = group.querySelector("text");
    if (group.style.translate && isPlain(text)) text.textContent = text.dataset.unformatted;
    group.style.translate = "";
  }
  for (const part of chart.querySelectorAll(".previewing")) part.classList.remove("previewing");
  for (const part of chart.querySelectorAll(".preview")) part.remove();
}
