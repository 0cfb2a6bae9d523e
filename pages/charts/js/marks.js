// The coordinates of every mark that depends on λ, c or the budget, by trace uid.

import { box, Preview } from "./preview.js";
import { clamp, spaced, warpScale } from "./scales.js";

const NAMES = ["lam", "c", "budget"];
const SLICE_POINTS = 320;
const OUT_OF_VIEW = 1e3;

export class Marks {
  constructor({ controls: { sliders }, readout, live }, answered) {
    const [lam, c, budget] = NAMES.map((name) => sliders.find((x) => x.name === name));
    Object.assign(this, { committed: answered, readout, form: readout.form, bands: live.bands });
    Object.assign(this, { lamSpan: lam.span, cSpan: c.span, budgetSpan: budget.span });
    this.valueSpan = live.valueSpan;
    this.cScale = warpScale(c.scale);
    this.tables = new Preview(live.tables, this.cScale);
  }

  /** Whether the charts that have no preview are for another case than `state`. */
  changesCase(state) {
    return state.budget !== this.committed.budget;
  }

  ignores(slider) {
    return !NAMES.includes(slider);
  }

  still(state, readout) {
    this.contoursAt = state.budget;
    const { budget } = state;
    return { ...this.backdrop(budget), ...this.contours(budget), ...this.points(state, readout) };
  }

  preview(state) {
    const numbers = this.numbers(state);
    const marks = { ...this.points(state, numbers), ...this.curves(state, numbers) };
    if (state.budget !== this.contoursAt) Object.assign(marks, this.contours(state.budget));
    this.contoursAt = state.budget;
    return { numbers, marks };
  }

  best(budget) {
    return budget === this.committed.budget ? this.readout.best : this.tables.optimum(budget);
  }

  /** Where "Go to the optimum" leads. */
  target(budget) {
    const known = budget === this.committed.budget;
    const { lam, c } = known ? this.readout.target : this.tables.nearOptimum(budget);
    return { lam, c };
  }

  /** The numbers at `state`: the core's own if nothing has moved, and interpolated otherwise. */
  numbers({ lam, c, budget }) {
    const best = this.best(budget);
    const samePoint = lam === this.committed.lam && c === this.committed.c;
    if (samePoint && budget === this.committed.budget) return { ...this.readout, exact: true };
    const target = this.target(budget);
    const atBest = lam === target.lam && c === target.c;
    let base = samePoint ? this.readout.base : this.tables.base(this.form, lam, c);
    if (atBest || base + budget / lam < best.value) base = best.value - budget / lam;
    return { form: this.form, base, value: base + budget / lam, best, exact: false };
  }

  /** The height at which a bound is drawn. +∞ is out of view, so that it never reads as a number. */
  height(value) {
    const [low, high] = this.valueSpan;
    const ceiling = high + OUT_OF_VIEW * (high - low);
    return Number.isNaN(value) ? ceiling : Math.min(value, ceiling);
  }

  contours(budget) {
    const least = this.best(budget).value;
    const band = (height, k) => [`band${k}`, this.tables.band(this.form, budget, least + height)];
    return Object.fromEntries(this.bands.map(band));
  }

  /** What does not move with the point. */
  backdrop(budget) {
    const { tables, lamSpan, cSpan } = this;
    return { infinite: tables.infinite(lamSpan, cSpan), grid: tables.nodes(this.form, budget) };
  }

  points(state, { value, best }) {
    const { tables, lamSpan, cSpan, valueSpan } = this;
    const lam = clamp(state.lam, ...lamSpan);
    const c = clamp(this.cScale.position(state.c), ...cSpan);
    const budget = clamp(state.budget, ...this.budgetSpan);
    const height = this.height(value);
    // A dot may be held at the edge of the view, so it carries its true values.
    const dot = (x, y, ...values) => ({ x: [x], y: [y], customdata: [values] });
    const yours = [state.lam, state.c, value];
    const hasStar = best.lam > 0 && best.lam < Infinity;
    const star = [best.lam, this.cScale.position(best.c)];
    const wall = this.cScale.position(tables.cLimit(state.lam));
    return {
      point: dot(lam, c, ...yours),
      best: dot(...(hasStar ? star : [lam, OUT_OF_VIEW]), best.lam, best.c, best.value),
      guideLam: { x: [lam, lam], y: cSpan },
      guideC: { x: lamSpan, y: [c, c] },
      "lam-point": dot(lam, height, ...yours),
      "c-point": dot(c, height, ...yours),
      "lam-infinite": box(Math.max(tables.lamLimit(state.c), lamSpan[0]), lamSpan[1], valueSpan),
      "c-infinite": box(cSpan[0], state.lam < tables.domain.lamLimit ? wall : cSpan[1], valueSpan),
      "budget-point": dot(budget, height, state.budget, value),
      "budget-best": dot(budget, this.height(best.value), state.budget, best.value),
    };
  }

  /** Interpolated stand-ins for the curves that Python computes on release. */
  curves({ lam, c, budget }, { base, best }) {
    const { tables, cScale } = this;
    const lams = spaced(...this.lamSpan.map(Math.log), SLICE_POINTS).map(Math.exp);
    const positions = spaced(...this.cSpan, SLICE_POINTS);
    const cs = positions.map(cScale.value);
    const budgets = Array.from(tables.path.logBudget, Math.exp);
    const line = (x, values, least = best.value) => ({
      x,
      y: values.map((value) => Math.max(value, least)),
    });
    const marks = {
      "lam-best": line(this.lamSpan, [best.value, best.value]),
      "c-best": line(this.cSpan, [best.value, best.value]),
      [`budget-${this.form}`]: line(
        budgets,
        budgets.map((rho) => base + rho / lam),
        -Infinity,
      ),
    };
    for (const form in tables.forms) {
      const bound = (atLam, atC) => tables.bound(form, atLam, atC, budget);
      const [alongLam, alongC] = [lams.map((x) => bound(x, c)), cs.map((x) => bound(lam, x))];
      marks[`lam-${form}`] = line(lams, alongLam);
      marks[`c-${form}`] = line(positions, alongC);
    }
    return marks;
  }
}
