// The preview of one slider, from what the panel shows at several of its values (`Frames` in
// pages/charts/panel.py).

import { Cursor } from "./cursor.js";
import { interpolate } from "./preview.js";
import { axisScale, scaleOf } from "./scales.js";

export class Frames {
  constructor(frames, { figures, controls }) {
    Object.assign(this, frames);
    this.across = scaleOf(controls.sliders.find(({ name }) => name === this.slider).scale);
    this.positions = this.at.map(this.across.position);
    this.figures = Object.values(figures);
    const along = this.figures.filter(({ layout }) => layout.meta.drags === this.slider);
    this.cursor = new Cursor({ figures: along });
  }

  changesCase() {
    return true;
  }

  /** What lies between the two nearest frames, on a scale on which that is close to straight. */
  between(values, scale, state) {
    const position = this.across.position(state[this.slider]);
    return scale.value(interpolate(this.positions, values.map(scale.position), position));
  }

  preview(state) {
    const { numbers, marks } = this.cursor.preview(state);
    for (const [key, values] of Object.entries(this.numbers)) {
      numbers[key] = this.between(values, scaleOf(this.scale), state);
    }
    for (const { data, layout } of this.figures) {
      const [toAxis, type] = [axisScale(layout, "y").position, scaleOf(layout.yaxis.type)];
      for (const { uid, x } of data.filter(({ uid }) => uid in this.curves)) {
        const column = (k) => this.curves[uid].map((row) => toAxis(row[k]));
        marks[uid] = {
          x: [...x],
          y: Array.from(x, (_, k) => this.between(column(k), type, state)),
        };
      }
    }
    return { numbers, marks, words: this.words };
  }
}
