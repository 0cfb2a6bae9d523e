// The lines on f and f* for a ratio t and a slope s, from the tables of pages/duality/young_fenchel.py.

import { interpolate } from "./preview.js";

const FAR = 1e3;

export class Tangents {
  constructor({ live }) {
    Object.assign(this, live);
    this.tSpan = [-this.t.at(-1), this.t.at(-1)];
    const [low, high] = this.conjugateSpan;
    this.ceiling = high + FAR * (high - low);
  }

  preview({ t, s }) {
    const [f, slope] = [this.f, this.slope].map((values) => interpolate(this.t, values, t));
    const [conjugate, ratio] = [this.conjugate, this.ratio].map((values) =>
      s > this.wall ? Infinity : interpolate(this.s, values, s),
    );
    const numbers = { f, slope, intercept: f - t * slope, conjugate, ratio, product: s * t };
    Object.assign(numbers, { gap: Math.max(f + conjugate - s * t, 0), exact: false });
    return { numbers, marks: this.still({ t, s }, numbers) };
  }

  still({ t, s }, { f, slope, intercept, conjugate, ratio }) {
    const line = (span, gradient, offset) => ({
      x: span,
      y: span.map((x) => offset + gradient * x),
    });
    const dot = (x, y) => ({ x: [x], y: [y] });
    const height = Math.min(conjugate, this.ceiling);
    return {
      "f-tangent": line(this.tSpan, slope, intercept),
      "f-support": line(this.tSpan, s, -conjugate),
      "f-gap": { x: [t, t], y: [s * t - height, f] },
      "f-point": dot(t, f),
      "f-twin": dot(ratio, s * ratio - conjugate),
      "conjugate-tangent": line(this.sSpan, ratio, conjugate - s * ratio),
      "conjugate-support": line(this.sSpan, t, -f),
      "conjugate-gap": { x: [s, s], y: [s * t - f, height] },
      "conjugate-point": { ...dot(s, conjugate), customdata: [[s, conjugate]] },
      "conjugate-twin": dot(slope, -intercept),
    };
  }
}
