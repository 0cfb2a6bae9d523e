// Laws on three outcomes, during a drag. No divergence's formula is here: each f is a table from
// pages/geometry/figures.py. The geometry is that of fdiv_core/paper/triangle.py.

import { interpolate } from "./preview.js";
import { format, spaced } from "./scales.js";

const RAYS = 150;
const HALVINGS = 20;
const BAR_LIFT = 0.2;
const PARTS = 1000; // a dragged law is a whole number of these

const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const highest = (values) => values.indexOf(Math.max(...values));

export class Triangle {
  constructor({ live }) {
    Object.assign(this, live);
  }

  still() {
    return {};
  }

  changesCase() {
    return false;
  }

  /** The law of this name: as it has been dragged, or else as Python sent it. */
  law(name, state) {
    return state[name]?.split(";").map(Number) ?? [...this.laws[name]];
  }

  place(law) {
    return [0, 1].map((way) => law.reduce((sum, p, k) => sum + p * this.corners[k][way], 0));
  }

  /** The law at a place, or near it if that is outside the triangle, as a link spells it. */
  lawAt(x, y, name) {
    const third = y / this.corners[2][1];
    const least = name === "pi" ? this.least * PARTS : 0;
    const inside = [1 - x - third / 2, x - third / 2, third].map((p) => Math.max(p, 0));
    const total = dot(inside, [1, 1, 1]);
    const parts = inside.map((p) => Math.max(Math.round((PARTS * p) / total), least));
    parts[highest(parts)] += PARTS - dot(parts, [1, 1, 1]);
    return parts.map((count) => count / PARTS).join(";");
  }

  divergence({ f }, law, pi) {
    return law.reduce((sum, p, k) => sum + pi[k] * interpolate(this.ratios, f, p / pi[k]), 0);
  }

  /** f*(s), as the largest s·t − f(t) of the table. NaN if that lies beyond the table. */
  conjugate({ f, slope, wall }, s) {
    if (s > wall) return Infinity;
    const gains = this.ratios.map((t, k) => (s - slope) * t - f[k] + slope);
    const best = Math.max(...gains);
    return gains.at(-1) - gains.at(-2) > 1e-3 * (1 + Math.abs(best)) ? NaN : best;
  }

  /** Laws in order around the edge of a ball. They lie closer together near the worst one. */
  edge(charge, pi, budget) {
    const pair = pi[0] + pi[1];
    const first = [1, -1, 0].map((x) => x * Math.sqrt((pi[0] * pi[1]) / pair));
    const second = [-pi[0] / pair, -pi[1] / pair, 1].map((x) => x * Math.sqrt(pi[2] * pair));
    const exit = (angle) => {
      const way = first.map((x, k) => x * Math.cos(angle) + second[k] * Math.sin(angle));
      const lawAt = (reach) => pi.map((p, k) => Math.max(p + reach * way[k], 0));
      let [reach, step] = [0, Math.min(...way.map((x, k) => (x < 0 ? -pi[k] / x : Infinity)))];
      for (let count = 0; count < HALVINGS; count++) {
        step /= 2;
        if (this.divergence(charge, lawAt(reach + step), pi) < budget) reach += step;
      }
      return { angle, law: lawAt(reach) };
    };
    const found = spaced(0, 2 * Math.PI, RAYS + 1).map(exit);
    for (const gap of [1, 1 / 8].map((share) => (share * 2 * Math.PI) / RAYS)) {
      const { angle } = found[highest(found.map(({ law }) => dot(law, this.losses)))];
      const closer = spaced(angle - gap, angle + gap, 17);
      found.push(...closer.map((near) => exit((near + 2 * Math.PI) % (2 * Math.PI))));
    }
    return found.sort((a, b) => a.angle - b.angle).map(({ law }) => law);
  }

  mark(laws) {
    const places = laws.map((law) => this.place(law));
    const customdata = laws.map((law) => [...law, dot(law, this.losses)]);
    return { x: places.map(([x]) => x), y: places.map(([, y]) => y), customdata };
  }

  /** The line of the laws with this mean, from left to right. */
  level(mean, name) {
    const ends = [0, 1, 2].flatMap((from) => {
      const [to, law] = [(from + 1) % 3, [0, 0, 0]];
      law[to] = (mean - this.losses[from]) / (this.losses[to] - this.losses[from]);
      law[from] = 1 - law[to];
      return law[to] >= 0 && law[to] <= 1 ? [law] : [];
    });
    ends.sort((a, b) => this.place(a)[0] - this.place(b)[0]);
    const label = name && `${name} ${Number.isFinite(mean) ? "≈ " : ""}${format(mean, 3)}`;
    if (!name || !(mean > Math.max(...this.losses))) return { ...this.mark(ends), label };
    const corner = this.losses.map((_, k) => Number(k === highest(this.losses)));
    return { ...this.mark([corner]), label: `${label}, off the triangle` };
  }

  preview(state) {
    const [pi, probe] = ["pi", "probe"].map((name) => this.law(name, state));
    const numbers = { exact: false };
    const marks = {};
    for (const [uid, name, law, lift] of [
      ["pi", "π", pi, BAR_LIFT],
      ["probe", "your ν", probe, -BAR_LIFT],
    ]) {
      marks[uid] = this.mark([law]);
      for (const [k, chance] of law.entries()) {
        const label = `${name}: ${format(chance, 3)}`;
        marks[`${uid}-bar${k}`] = { x: [0, chance], y: [lift - k, lift - k], label };
        marks[`${uid}-end${k}`] = { x: [chance], y: [lift - k] };
      }
    }
    for (const charge of this.charges) {
      const { uid, name, scale } = charge;
      const budget = scale * state.budget;
      const edge = this.edge(charge, pi, budget);
      const worst = edge[highest(edge.map((law) => dot(law, this.losses)))];
      const [mean, spent] = [dot(worst, this.losses), this.divergence(charge, probe, pi)];
      marks[`${uid}-edge`] = this.mark(edge);
      marks[`${uid}-worst`] = this.mark([worst]);
      marks[`${uid}-level`] = this.level(mean, name);
      const row = { worst: mean, budget, spent, side: spent <= budget ? "inside" : "outside" };
      for (const key in row) numbers[`${uid}-${key}`] = row[key];
      if (uid !== this.chosen) continue;
      const { lam, c } = state;
      const moments = this.losses.map((h) => this.conjugate(charge, lam * (h - c)));
      const bound = moments.includes(Infinity) ? Infinity : c + (dot(pi, moments) + budget) / lam;
      Object.assign(numbers, { worst: mean, bound: Math.max(bound, mean) });
      Object.assign(marks, { chosen: this.mark(edge), bound: this.level(numbers.bound, "bound") });
    }
    const [mean, yours] = [pi, probe].map((law) => format(dot(law, this.losses), 4));
    const words = { pi: `(${pi.map((p) => format(p, 4)).join(", ")})`, mean, yours };
    return { numbers, marks, words };
  }
}
