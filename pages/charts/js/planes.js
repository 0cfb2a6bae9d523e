// Several divergences over one (λ, c) plane, from the tables of pages/compare/planes.py.

import { Cursor } from "./cursor.js";
import { Preview } from "./preview.js";
import { format, warpScale } from "./scales.js";

const NAMES = ["shared_lam", "shared_c"];
const OUT_OF_VIEW = 1e3;

export class Planes {
  constructor(content, answered) {
    const { live, controls, figures } = content;
    const [lam, c] = NAMES.map((name) => controls.sliders.find((x) => x.name === name));
    Object.assign(this, { answered, bands: live.bands, drawn: live.drawn });
    Object.assign(this, { lamSpan: lam.span, cSpan: c.span, cScale: warpScale(c.scale) });
    this.valueScale = warpScale(live.valueScale);
    this.cursor = new Cursor(content);
    this.points = Object.values(figures).flatMap(({ data }) =>
      data.filter(({ uid }) => uid.endsWith("-point")),
    );
    this.tables = new Map(
      Object.entries(live.tables).map(([uid, x]) => [uid, new Preview(x, this.cScale)]),
    );
  }

  changesCase(state) {
    return state.budget !== this.answered.budget;
  }

  still({ budget }) {
    const marks = this.contours(budget);
    for (const uid of this.drawn) {
      marks[`${uid}-infinite`] = this.tables.get(uid).infinite(this.lamSpan, this.cSpan);
      marks[`${uid}-grid`] = this.tables.get(uid).nodes("plain", budget);
    }
    return marks;
  }

  /** The bands of every plane start from the least optimum of all, so a colour has one meaning. */
  contours(budget) {
    this.contoursAt = budget;
    const least = Math.min(...[...this.tables.values()].map((x) => x.optimum(budget).value));
    const band = (uid) => (height, k) => [
      `${uid}-band${k}`,
      this.tables.get(uid).band("plain", budget, least + height),
    ];
    return Object.fromEntries(this.drawn.flatMap((uid) => this.bands.map(band(uid))));
  }

  /** The curves against λ, and the stars, at a new budget. */
  optima(budget) {
    const marks = {};
    for (const [uid, tables] of this.tables) {
      const best = tables.optimum(budget);
      const x = Array.from(tables.logLam, Math.exp);
      const floor = tables.forms.plain.map((column) => tables.restore(Math.min(...column)));
      const y = floor.map((base, k) => Math.max(base + budget / x[k], best.value));
      const lam = best.lam > 0 && best.lam < Infinity ? best.lam : OUT_OF_VIEW * this.lamSpan[1];
      marks[`${uid}-floor`] = { x, y: y.map(this.valueScale.position) };
      marks[`${uid}-least`] = { x: [lam], y: [this.valueScale.position(best.value)] };
      marks[`${uid}-best`] = { x: [lam], y: [this.cScale.position(best.c)] };
    }
    return marks;
  }

  preview(state) {
    const [lam, c] = NAMES.map((name) => state[name]);
    const { budget } = state;
    const { numbers, marks } = this.cursor.preview(state);
    // A lesson's step may leave out the curves that the cursor reads these from.
    for (const [uid, tables] of this.tables) numbers[uid] ??= tables.optimum(budget).value;
    this.movedBudget ||= this.changesCase(state);
    if (this.movedBudget) Object.assign(marks, this.optima(budget));
    if (budget !== this.contoursAt) Object.assign(marks, this.contours(budget));
    for (const { uid } of this.points) {
      const tables = this.tables.get(uid.replace("-point", ""));
      const value = tables
        ? Math.max(tables.bound("plain", lam, c, budget), tables.optimum(budget).value)
        : Infinity;
      const label = (Number.isFinite(value) ? "≈ " : "") + format(value, 3);
      marks[uid] = { x: [lam], y: [this.cScale.position(c)], customdata: [[lam, c, value]], label };
    }
    return { numbers, marks, keepsTables: !this.movedBudget };
  }
}
