// Several divergences over one (λ, c) plane, from the tables of pages/compare/planes.py.

import { Cursor } from "./cursor.js";
import { Preview } from "./preview.js";
import { format, warpScale } from "./scales.js";

const NAMES = ["shared_lam", "shared_c"];

export class Planes {
  constructor(content) {
    const { live, controls, figures } = content;
    const [lam, c] = NAMES.map((name) => controls.sliders.find((x) => x.name === name));
    Object.assign(this, { budget: live.budget, bands: live.bands, drawn: live.drawn });
    Object.assign(this, { lamSpan: lam.span, cSpan: c.span, cScale: warpScale(c.scale) });
    const along = Object.values(figures).filter(({ layout }) => layout.meta.drags === lam.name);
    this.cursor = new Cursor({ figures: along });
    this.points = Object.values(figures).flatMap(({ data }) =>
      data.filter(({ uid }) => uid.endsWith("-point")),
    );
    this.tables = new Map(
      Object.entries(live.tables).map(([uid, x]) => [uid, new Preview(x, this.cScale)]),
    );
  }

  changesCase() {
    return false;
  }

  ignores(slider) {
    return !NAMES.includes(slider);
  }

  /** The bands of every plane start from the least optimum of all, so a colour has one meaning. */
  still() {
    const { budget } = this;
    const least = Math.min(...[...this.tables.values()].map((x) => x.optimum(budget).value));
    const marks = {};
    for (const uid of this.drawn) {
      const tables = this.tables.get(uid);
      marks[`${uid}-infinite`] = tables.infinite(this.lamSpan, this.cSpan);
      marks[`${uid}-grid`] = tables.nodes("plain", budget);
      for (const [k, height] of this.bands.entries()) {
        marks[`${uid}-band${k}`] = tables.band("plain", budget, least + height);
      }
    }
    return marks;
  }

  preview(state) {
    const [lam, c] = NAMES.map((name) => state[name]);
    const { budget } = this;
    const { numbers, marks } = this.cursor.preview(state);
    for (const { uid } of this.points) {
      const tables = this.tables.get(uid.replace("-point", ""));
      const value = tables
        ? Math.max(tables.bound("plain", lam, c, budget), tables.optimum(budget).value)
        : Infinity;
      const label = (Number.isFinite(value) ? "≈ " : "") + format(value, 3);
      marks[uid] = { x: [lam], y: [this.cScale.position(c)], customdata: [[lam, c, value]], label };
    }
    return { numbers, marks, keepsTables: true };
  }
}
