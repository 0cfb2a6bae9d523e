// A slider's place along curves that Python has already drawn: a line, and a dot on each curve.

import { interpolate } from "./preview.js";
import { linearScale, logScale, warpScale } from "./scales.js";

/** Traces named `${uid}-dot` follow the trace `uid`. Those ending in `cursor` mark the place. */
export class Cursor {
  constructor({ figures, live }) {
    this.setting = live.setting;
    this.figures = Object.values(figures).filter(
      ({ layout }) => layout.meta.drags === live.setting,
    );
  }

  still() {
    return {};
  }

  preview(state) {
    const [numbers, marks] = [{ exact: false }, {}];
    const value = state[this.setting];
    for (const { data, layout } of this.figures) {
      const { xaxis, yaxis } = layout.meta.warps;
      const x = xaxis ? warpScale(xaxis).position(value) : value;
      const across = layout.xaxis.type === "log" ? logScale : linearScale;
      const byUid = new Map(data.map((trace) => [trace.uid, trace]));
      for (const { uid, y } of data) {
        if (uid.endsWith("cursor")) marks[uid] = { x: [x, x], y };
        const followed = uid.endsWith("-dot") && byUid.get(uid.slice(0, -4));
        if (!followed) continue;
        const height = interpolate(followed.x.map(across.position), followed.y, across.position(x));
        numbers[followed.uid] = yaxis ? warpScale(yaxis).value(height) : height;
        marks[uid] = { x: [x], y: [height] };
      }
    }
    return { numbers, marks };
  }
}
