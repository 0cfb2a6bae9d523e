// A slider's place along curves that Python has already drawn: a line, and a dot on each curve.

import { interpolate } from "./preview.js";
import { axisScale, scaleOf } from "./scales.js";

/** Traces named `${uid}-dot` follow the trace `uid`. Those ending in `cursor` mark the place. */
export class Cursor {
  constructor({ figures }) {
    this.figures = Object.values(figures).filter(({ layout }) => layout.meta.drags);
  }

  preview(state) {
    const [numbers, marks] = [{ exact: false }, {}];
    for (const { data, layout } of this.figures) {
      const x = axisScale(layout, "x").position(state[layout.meta.drags]);
      const across = scaleOf(layout.xaxis.type);
      const byUid = new Map(data.map((trace) => [trace.uid, trace]));
      for (const { uid, y } of data) {
        if (uid.endsWith("cursor")) marks[uid] = { x: [x, x], y: [y[0], y.at(-1)] };
        const followed = uid.endsWith("-dot") && byUid.get(uid.slice(0, -4));
        if (!followed) continue;
        const height = interpolate(followed.x.map(across.position), followed.y, across.position(x));
        numbers[followed.uid] = axisScale(layout, "y").value(height);
        marks[uid] = { x: [x], y: [height] };
      }
    }
    return { numbers, marks };
  }
}
