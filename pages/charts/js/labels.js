// Where the label of a line goes: beside the last point of it that is in view, clear of the others.

import { clamp } from "./scales.js";

const LINE_HEIGHT = 15;
const GAP = 4;
const MOST_LETTERS = 32;

const ruler = document.createElement("canvas").getContext("2d");

/** In pixels. A saved file or figure has whatever font its reader has, so this cannot be guessed. */
export function textWidth(text, { family, size, weight = 400 }) {
  ruler.font = `${weight} ${size}px ${family}`;
  return ruler.measureText(text.replace(/<[^>]*>/g, "")).width;
}

const shortened = (text) =>
  text.includes("<") || text.length <= MOST_LETTERS ? text : `${text.slice(0, MOST_LETTERS - 1)}…`;

/** From Plotly's coordinate on an axis to a share of its length, and back. */
function shares({ type, range: [low, high] }) {
  const linear = (value) => (type === "log" ? Math.log10(value) : value);
  return {
    of: (value) => (linear(value) - low) / (high - low),
    at: (share) => low + share * (high - low),
  };
}

/** The last place of a line that lies in the plotting area, as shares of the two axes. */
function lastInView({ x, y }, across, up) {
  const point = (k) => [across.of(x[k]), up.of(y[k] ?? NaN)];
  const inside = (place) => place.every((share) => share >= 0 && share <= 1);
  for (let k = x.length - 1; k >= 0; k--) {
    const [here, next] = [point(k), point(k + 1)];
    if (!inside(here)) continue;
    const dropsOut = next[0] - here[0] < 1e-6 && next[1] < 0;
    if (dropsOut || !next.every(Number.isFinite)) return here;
    const reach = next.map((to, way) => (clamp(to, 0, 1) - here[way]) / (to - here[way]));
    const part = Math.min(...reach.filter(Number.isFinite), 1);
    return here.map((from, way) => from + part * (next[way] - from));
  }
}

/** Move labels that would overlap apart, keeping their order. Heights are pixels from the foot. */
function spread(labels, height, step) {
  const meet = (a, b) => a.left < b.left + b.width && b.left < a.left + a.width;
  labels.sort((a, b) => a.y - b.y);
  for (let round = 0; round < 4 * labels.length ** 2; round++) {
    labels.forEach((upper, k) => {
      for (const lower of labels.slice(0, k).filter((other) => meet(other, upper))) {
        const overlap = Math.max(lower.y + step - upper.y, 0);
        lower.y -= overlap / 2;
        upper.y += overlap / 2;
      }
      upper.y = clamp(upper.y, 0.65 * step, height - step / 2); // clear of the axis
    });
  }
}

/** The labels of these traces, each with its place in pixels from the plot's lower left corner. */
export function placeLabels(traces, layout, zoom) {
  const { width, height, margin, xaxis, yaxis } = layout;
  const [across, up] = [shares(xaxis), shares(yaxis)];
  const [wide, tall] = [width - margin.l - margin.r, height - margin.t - margin.b];
  const labels = traces.flatMap((trace) => {
    const end = trace.meta?.label && trace.x && lastInView(trace, across, up);
    if (!end) return [];
    const text = shortened(trace.meta.label);
    const size = textWidth(text, { ...layout.font, weight: 600 }) + 2 * GAP * zoom;
    // A chart that is drawn to scale cannot widen its margin, so there the label gives way.
    const room = layout.meta.toScale ? (1 - end[0]) * wide + margin.r - size : Infinity;
    const isPoint = trace.mode === "markers";
    const clear = GAP + (isPoint ? trace.marker.size / 2 : layout.meta.toScale * GAP);
    // Near the triangle's left side, a point's label goes outside, where it covers nothing.
    const isOutside = layout.meta.toScale && isPoint && end[0] > 0.06 && end[0] < 0.2;
    const gap = isOutside ? -clear - size : Math.min(clear, room);
    const left = end[0] * wide + gap;
    const anchor = { x: across.at(end[0]), y: up.at(end[1]), height: end[1] * tall, gap };
    return [{ trace, text, anchor, left, width: size, y: anchor.height, over: left + size - wide }];
  });
  spread(labels, tall, LINE_HEIGHT * zoom);
  return labels;
}

/** A label as one of Plotly's annotations. */
export const annotation = ({ trace, text, anchor, y }, veil) => ({
  name: trace.uid,
  text,
  font: { color: trace.line.color.replace(/^rgba\((.*),[^,]*\)$/, "rgb($1)"), weight: 600 },
  bgcolor: veil,
  borderpad: 0,
  x: anchor.x,
  y: anchor.y,
  xanchor: "left",
  align: "left",
  xshift: anchor.gap,
  yshift: y - anchor.height,
  showarrow: false,
});
