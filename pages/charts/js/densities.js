// Two densities during a drag, from the tables of pages/two_distributions/bumps.py. No family's
// formula is here. Python's answers bring the rest of the panel.

import { interpolate } from "./preview.js";
import { spaced } from "./scales.js";

const POINTS = 300;
const LEAST = 1e-300; // stands for 0, which a logarithmic axis cannot place
const NEAR_THE_TOP = 0.4; // of the way from the top to the side's handle

/** One part of a distribution, where its sliders stand. */
class Bump {
  constructor(given, state, answered) {
    Object.assign(this, given);
    const read = (key) => (key in this.sliders ? state[this.sliders[key]] : undefined);
    this.loc = read("loc") === undefined ? given.loc : this.locFactor * read("loc");
    this.scale = read("scale") ?? given.scale;
    this.share = read("weight") ?? given.share;
    const moved = this.shapes.find(({ slider }) => state[slider] !== answered[slider]);
    if (!moved) return;
    const blend = (rows) =>
      rows[0].map((_, k) => {
        const column = rows.map((row) => row[k]);
        return interpolate(moved.at, column, state[moved.slider]);
      });
    Object.assign(this, { z: blend(moved.z), logDensity: blend(moved.logDensity) });
  }

  outcomeAt(z) {
    return this.loc + this.scale * z;
  }

  densityAt(x) {
    const log = interpolate(this.z, this.logDensity, (x - this.loc) / this.scale);
    return Number.isNaN(log) ? 0 : (this.share * Math.exp(log)) / this.scale;
  }

  /** Its table's outcomes, and one just beyond each end, where the density may jump. */
  listOutcomes() {
    const ends = [this.z[0] - 1e-6, this.z.at(-1) + 1e-6];
    return [...this.z, ...ends].map((z) => this.outcomeAt(z));
  }
}

export class Densities {
  runsAhead = true; // of the answers to a streamed slider
  #answered;

  constructor({ live }, answered) {
    Object.assign(this, live);
    this.#answered = answered;
  }

  still() {
    return {};
  }

  changesCase() {
    return false;
  }

  /** The parts of each distribution, by its trace's uid. The first has the share that is left. */
  *placeBumps(state) {
    for (const [uid, parts] of Object.entries(this.bumps)) {
      const bumps = parts.map((part) => new Bump(part, state, this.#answered));
      bumps[0].share = Math.max(1 - bumps.slice(1).reduce((sum, x) => sum + x.share, 0), 0);
      const densityAt = (x) => bumps.reduce((sum, bump) => sum + bump.densityAt(x), LEAST);
      yield { uid, bumps, densityAt };
    }
  }

  /** The points of the curves that can be held, and the slider that each one moves. */
  listGrips(state) {
    return [...this.placeBumps(state)].flatMap(({ bumps, densityAt }) =>
      bumps.flatMap((bump) => {
        const [top, side] = [bump.z[bump.top], bump.z[bump.side]];
        const along = [...bump.z, ...spaced(top - 3 * (side - top), top + 3 * (side - top), 60)];
        return along.map((z) => {
          const x = bump.outcomeAt(z);
          const place = [x, Math.min(densityAt(x), this.ceiling)];
          const moves = Math.min(Math.abs(z), Math.abs(z - top)) < NEAR_THE_TOP * (side - top);
          const grip = { place, isHandle: z === top || z === side };
          if (moves && z !== side) {
            return { ...grip, name: bump.sliders.loc, valueAt: (to) => to - bump.scale * z };
          }
          return { ...grip, name: bump.sliders.scale, valueAt: (to) => (to - bump.loc) / z };
        });
      }),
    );
  }

  preview(state) {
    const marks = {};
    for (const { uid, bumps, densityAt } of this.placeBumps(state)) {
      const [low, high] = this.span;
      const own = bumps.flatMap((bump) => bump.listOutcomes()).filter((x) => x > low && x < high);
      const x = [...spaced(low, high, POINTS), ...own].sort((a, b) => a - b);
      marks[uid] = { x: [low, ...x, high], y: [LEAST, ...x.map(densityAt), LEAST] };
      for (const [k, bump] of bumps.entries()) {
        for (const handle of ["top", "side"]) {
          const at = bump.outcomeAt(bump.z[bump[handle]]);
          marks[`${uid}-${handle}${k}`] = { x: [at], y: [Math.min(densityAt(at), this.ceiling)] };
        }
      }
    }
    return { numbers: {}, marks, keepsTables: true };
  }
}
