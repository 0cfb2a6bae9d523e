// The only file that touches Plotly's private fields and DOM. tests/browser/test_live.py holds it
// to what Plotly itself draws.

import { clamp } from "./scales.js";

const SVG = "http://www.w3.org/2000/svg";
const FAR = 1e6;

const axisOf = (chart, id) => chart._fullLayout[id.replace(/^(.)/, "$1axis")];
const toPixel = (axis, value) =>
  clamp(axis.l2p(axis.type === "log" ? Math.log10(value) : value), -FAR, FAR);

export const dragMode = (chart) => chart._fullLayout.dragmode;

/** Between the pointer and the first subplot's coordinates. */
export function plotArea(chart) {
  const [x, y] = [axisOf(chart, "x"), axisOf(chart, "y")];
  const frame = chart.getBoundingClientRect();
  const [left, top] = [frame.left + x._offset, frame.top + y._offset];
  return {
    contains: ({ clientX, clientY }) =>
      clientX >= left &&
      clientX <= left + x._length &&
      clientY >= top &&
      clientY <= top + y._length,
    xAt: (clientX) => x.p2d(clamp(clientX - left, 0, x._length)),
    yAt: (clientY) => y.p2d(clamp(clientY - top, 0, y._length)),
    clientOf: (dataX, dataY) => [left + toPixel(x, dataX), top + toPixel(y, dataY)],
  };
}

function standIn(group, trace, isDot) {
  let path = group.querySelector(":scope > .preview");
  if (path) return path;
  if (isDot) {
    path = group.querySelector(".point")?.cloneNode();
    if (!path) return null;
  } else {
    path = document.createElementNS(SVG, "path");
    const { color = "none", width, dash } = trace.line;
    path.style.cssText = `fill: ${trace.fillcolor ?? "none"}; stroke: ${color}; stroke-width: ${width}`;
    if (dash !== "solid") path.style.strokeDasharray = dash;
  }
  path.setAttribute("class", "preview");
  group.classList.add("previewing");
  group.append(path);
  return path;
}

/** Show traces at new coordinates without asking Plotly, which is too slow for a drag. */
export function paint(chart, marks) {
  for (const trace of chart.data) {
    const mark = marks[trace.uid];
    const group = mark && chart.querySelector(`.scatterlayer .trace${trace.uid}`);
    const isDot = trace.mode === "markers";
    const path = group && standIn(group, trace, isDot);
    if (!path) continue;
    const [xAxis, yAxis] = [axisOf(chart, trace.xaxis ?? "x"), axisOf(chart, trace.yaxis ?? "y")];
    let [outline, pen] = ["", "M"];
    for (let i = 0; i < mark.x.length; i++) {
      const drawable = Number.isFinite(mark.y[i]) && Number.isFinite(mark.x[i]);
      const [x, y] = [toPixel(xAxis, mark.x[i]), toPixel(yAxis, mark.y[i])];
      if (drawable) outline += `${pen}${x.toFixed(1)},${y.toFixed(1)}`;
      pen = drawable ? "L" : "M";
    }
    const [name, text] = isDot
      ? ["transform", `translate(${outline.slice(1) || FAR})`]
      : ["d", outline + (outline && trace.fill ? "Z" : "")];
    if (path.getAttribute(name) !== text) path.setAttribute(name, text);
  }
}

/** Move the annotation of this name by so many pixels, or hide it if there is no `shift`. */
export function shiftAnnotation(chart, name, shift, newText) {
  const index = chart.layout.annotations.findIndex((one) => one.name === name);
  const group = chart.querySelector(`.annotation[data-index="${index}"]`);
  if (!group) return;
  group.style.translate = (shift ?? [FAR, 0]).map((by) => `${by}px`).join(" ");
  if (newText) group.querySelector("text").textContent = newText;
}

export function erase(chart) {
  for (const group of chart.querySelectorAll(".annotation")) {
    const text = group.querySelector("text");
    if (group.style.translate && !text.children.length) text.textContent = text.dataset.unformatted;
    group.style.translate = "";
  }
  for (const path of chart.querySelectorAll(".preview")) {
    path.parentNode.classList.remove("previewing");
    path.remove();
  }
}
