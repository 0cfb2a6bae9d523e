// Interpolation in the tables from pages/charts/preview.py. No divergence's formula is here:
// the browser looks the moment term up, and adds ρ/λ.

import { clamp, roundest, spaced } from "./scales.js";

const FINER = 2.5; // columns of a band for each of the grid;
const ROUNDING = 1e-9;

/** The cell of an ascending axis that holds x, and how far into it x lies. */
function locate(count, axisAt, x) {
  let [low, high] = [0, count - 1];
  if (count === 1) return [0, 0];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (axisAt(middle) <= x) low = middle;
    else high = middle;
  }
  const width = axisAt(high) - axisAt(low);
  return [low, x >= axisAt(high) ? 1 : clamp((x - axisAt(low)) / width || 0, 0, 1)];
}

const locateIn = (axis, x) => locate(axis.length, (i) => axis[i], x);
const covers = (axis, x) => x >= axis[0] - ROUNDING && x <= axis.at(-1) + ROUNDING;

/** A cell with an infinite end is infinite throughout. */
function between(valueAt, [cell, share]) {
  if (share === 0 || share === 1) return valueAt(cell + share);
  return (1 - share) * valueAt(cell) + share * valueAt(cell + 1);
}

/** NaN outside the ascending `axis`. */
export const interpolate = (axis, values, x) =>
  covers(axis, x) ? between((i) => values[i], locateIn(axis, x)) : NaN;

export const box = (left, right, [bottom, top]) =>
  left < right
    ? { x: [left, right, right, left], y: [bottom, bottom, top, top] }
    : { x: [], y: [] };

export class Preview {
  constructor(tables, cScale) {
    Object.assign(this, tables, { cScale });
    this.bandColumns = new Map();
  }

  restore(stored) {
    return this.floor + Math.exp(stored);
  }

  /** The least c at which the bound is finite. */
  cLimit(lam) {
    return this.domain.wall - this.domain.slope / lam;
  }

  /** The λ from which the bound is infinite. */
  lamLimit(c) {
    const { lamLimit, wall, slope } = this.domain;
    return c < wall || (c === wall && !this.domain.closed) ? slope / (wall - c) || 0 : lamLimit;
  }

  /** Decided from the domain's exact edges, never from the grid. */
  isFinite(lam, c) {
    const limit = this.cLimit(lam);
    return lam < this.domain.lamLimit && (this.domain.closed ? c >= limit : c > limit);
  }

  /** The outline of the part of a window where the bound is +∞. */
  infinite(lamSpan, cSpan) {
    if (this.domain.wall === -Infinity) return box(this.domain.lamLimit, lamSpan[1], cSpan);
    const lams = spaced(...lamSpan.map(Math.log), 120).map(Math.exp);
    const edge = lams.map((lam) => Math.max(this.cScale.position(this.cLimit(lam)), cSpan[0]));
    return { x: [...lams, lamSpan[1], lamSpan[0]], y: [...edge, cSpan[0], cSpan[0]] };
  }

  /** Row j of a table, blended between the two columns beside λ. */
  column(table, logLam) {
    const cell = locateIn(this.logLam, logLam);
    return (j) => between((i) => table[i][j], cell);
  }

  /** The bound at budget 0; NaN where the tables do not reach. */
  base(form, lam, c) {
    if (!this.isFinite(lam, c)) return Infinity;
    const [logLam, position] = [Math.log(lam), this.cScale.position(c)];
    const rows = this.position[0].length;
    const positionAt = this.column(this.position, logLam);
    const inReach = position > positionAt(0) - 0.02 && position < positionAt(rows - 1) + 0.02;
    if (!covers(this.logLam, logLam) || !inReach) return NaN;
    const stored = between(
      this.column(this.forms[form], logLam),
      locate(rows, positionAt, position),
    );
    return this.restore(stored);
  }

  bound(form, lam, c, budget) {
    return this.base(form, lam, c) + budget / lam;
  }

  optimum(budget) {
    const cell = locateIn(this.path.logBudget, Math.log(budget));
    const [value, logLam, position] = ["value", "logLam", "position"].map((name) =>
      between((k) => this.path[name][k], cell),
    );
    const lam = Math.exp(logLam);
    const c = Math.max(this.cScale.value(position), this.cLimit(lam));
    return { value: this.restore(value), lam, c };
  }

  /** Round numbers at the optimum, inside the domain. */
  nearOptimum(budget) {
    const best = this.optimum(budget);
    if (best.lam === Infinity) return { lam: this.saturated[0], c: this.saturated[1] };
    const lam = roundest(best.lam * (1 - 2e-5), best.lam, best.lam);
    const position = this.cScale.position(Math.max(best.c, this.cLimit(lam)));
    const [low, high] = [1e-7, 1e-4].map((step) => this.cScale.value(position + step));
    return { lam, c: roundest(low, high, low) };
  }

  columnsFor(form) {
    if (!this.bandColumns.has(form)) {
      const even = spaced(this.logLam[0], this.logLam.at(-1), FINER * this.logLam.length);
      const rows = [...this.position[0].keys()];
      const columns = [...even, ...this.logLam.slice(-20)]
        .sort((a, b) => a - b)
        .map((logLam) => {
          const stored = rows.map(this.column(this.forms[form], logLam));
          const position = rows.map(this.column(this.position, logLam));
          return { logLam, position, stored, lowest: stored.indexOf(Math.min(...stored)) };
        });
      this.bandColumns.set(form, columns);
    }
    return this.bandColumns.get(form);
  }

  /** The outline of {bound ≤ level}. In each column that set is one interval about the valley. */
  band(form, budget, level) {
    const [lower, upper] = [[], []];
    let previous;
    for (const column of this.columnsFor(form)) {
      const { logLam, position, stored, lowest } = column;
      const height = level - budget / Math.exp(logLam);
      const slack = height - this.restore(stored[lowest]);
      if (previous && slack >= 0 !== previous.slack >= 0) {
        const share = previous.slack / (previous.slack - slack) || 0;
        const tip = (ends) => between((end) => ends[end], [0, share]);
        const floors = [previous.position[previous.lowest], position[lowest]];
        lower.push([tip([previous.logLam, logLam]), tip(floors)]);
        upper.push(lower.at(-1));
      }
      if (slack >= 0) {
        const target = Math.log(height - this.floor);
        const edge = (count, step) =>
          between(
            (j) => position[lowest + step * j],
            locate(count, (j) => stored[lowest + step * j], target),
          );
        lower.push([logLam, edge(lowest + 1, -1)]);
        upper.push([logLam, edge(stored.length - lowest, 1)]);
      }
      previous = { ...column, slack };
    }
    const outline = [...lower, ...upper.reverse()];
    return { x: outline.map(([logLam]) => Math.exp(logLam)), y: outline.map(([, y]) => y) };
  }

  /** Every node of the grid, for hover. */
  nodes(form, budget) {
    const [x, y, customdata] = [[], [], []];
    this.logLam.forEach((logLam, i) => {
      const lam = Math.exp(logLam);
      this.position[i].forEach((position, j) => {
        const value = this.restore(this.forms[form][i][j]) + budget / lam;
        if (value === Infinity || position === this.position[i][j - 1]) return;
        x.push(lam);
        y.push(position);
        customdata.push([lam, this.cScale.value(position), value]);
      });
    });
    return { x, y, customdata };
  }
}
