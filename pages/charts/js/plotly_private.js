// Plotly's axes, from its private fields. tests/browser/test_live.py holds this file, and
// stand_ins_private.js, to what Plotly itself draws.

import { clamp } from "./scales.js";

export const FAR = 1e6; // pixels

export const axisOf = (chart, id) => chart._fullLayout[id.replace(/^(.)/, "$1axis")];

/** How far a value lies from the left or the top of the plotting area. */
export function toPixel({ _id, _length, type, range: [low, high] }, value) {
  const share = ((type === "log" ? Math.log10(value) : value) - low) / (high - low);
  return clamp(_length * (_id[0] === "x" ? share : 1 - share), -FAR, FAR);
}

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
