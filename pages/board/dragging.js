// Moving a point by pointer, directly on a chart: over the (λ, c) plane, or along one slider.

import { dragMode, plotArea } from "./plotly_private.js";
import { roundAt, roundest, warpScale } from "./scales.js";

const STAR_RADIUS = 9;

/** Returns whether the pointer is on the star. */
function overPlane(board, area, x, y) {
  const { cScale } = board.live;
  const best = board.live.best(board.state.budget);
  const [starX, starY] = area.clientOf(best.lam, cScale.position(best.c));
  const free = ["lam", "c"].filter((name) => board.controls.offers(name));
  const snaps = free.length === 2 && !board.content.readout.hunting;
  if (snaps && Math.hypot(x - starX, y - starY) <= STAR_RADIUS) {
    board.move(board.live.target(board.state.budget));
    return true;
  }
  const [above, below] = [area.yAt(y - 0.5), area.yAt(y + 0.5)];
  const point = {
    lam: roundest(area.xAt(x - 0.5), area.xAt(x + 0.5), area.xAt(x)),
    c: roundAt(cScale, (above + below) / 2, (above - below) / 2),
  };
  if (free.length) board.move(Object.fromEntries(free.map((name) => [name, point[name]])));
  return false;
}

export function makeDraggable(chart, board) {
  const { element } = chart;
  let onStar = false;

  function follow({ clientX: x, clientY: y }) {
    const area = plotArea(element);
    const { drags, warps } = chart.figure.layout.meta;
    onStar = drags === "point" && overPlane(board, area, x, y);
    if (!board.controls.offers(drags)) return;
    const slider = board.controls.sliders.get(drags);
    const value = warps.xaxis ? warpScale(warps.xaxis).value(area.xAt(x)) : area.xAt(x);
    board.move({ [drags]: slider.picked(slider.indexOf(value) || 0) });
  }

  element.addEventListener("pointerdown", (event) => {
    const onTools = event.target.closest(".modebar, .legend");
    if (event.button || onTools || dragMode(element) || !plotArea(element).contains(event)) return;
    event.preventDefault();
    document.activeElement?.blur(); // sends whatever was being typed
    element.setPointerCapture(event.pointerId);
    board.hold();
    follow(event);
  });
  element.addEventListener("pointermove", (event) => {
    if (element.hasPointerCapture(event.pointerId)) follow(event);
  });
  element.addEventListener("lostpointercapture", () => (onStar ? board.jump() : board.commit()));
}
