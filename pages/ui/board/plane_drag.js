// Moving the point by pointer, directly on the (λ, c) plane.

import { dragMode, plotArea } from "./plotly_private.js";
import { roundAt, roundest } from "./scales.js";

const STAR_RADIUS = 9;

export function makeDraggable(element, board) {
  let onStar = false;

  function follow(event) {
    const { clientX: x, clientY: y } = event;
    const area = plotArea(element);
    const { cScale } = board.marks;
    const best = board.marks.best(board.state.budget);
    const [starX, starY] = area.clientOf(best.lam, cScale.position(best.c));
    onStar = Math.hypot(x - starX, y - starY) <= STAR_RADIUS;
    if (onStar) return board.move(board.marks.target(board.state.budget));
    const [above, below] = [area.yAt(y - 0.5), area.yAt(y + 0.5)];
    board.move({
      lam: roundest(area.xAt(x - 0.5), area.xAt(x + 0.5), area.xAt(x)),
      c: roundAt(cScale, (above + below) / 2, (above - below) / 2),
    });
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
