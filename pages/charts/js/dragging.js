// Moving a point by pointer, directly on a chart: over the (λ, c) plane, or along one slider.

import { dragMode, plotArea } from "./plotly_private.js";
import { axisScale, roundAt, roundest } from "./scales.js";

const STAR_RADIUS = 9;
const FINGER_RADIUS = 28;
const SIDEWAYS = 8;

function distanceTo({ lam, c }, panel, area, { clientX, clientY }) {
  const [x, y] = area.clientOf(lam, panel.live.cScale.position(c));
  return Math.hypot(clientX - x, clientY - y);
}

function overPlane(panel, area, event) {
  const { live, state } = panel;
  const free = ["lam", "c"].filter((name) => panel.controls.offers(name));
  const snaps = free.length === 2 && !panel.content.readout.hunting;
  if (snaps && distanceTo(live.best(state.budget), panel, area, event) <= STAR_RADIUS) {
    panel.move(live.target(state.budget));
    return panel.note({ placement: "optimum" });
  }
  const { clientX: x, clientY: y } = event;
  const [above, below] = [area.yAt(y - 0.5), area.yAt(y + 0.5)];
  const point = {
    lam: roundest(area.xAt(x - 0.5), area.xAt(x + 0.5), area.xAt(x)),
    c: roundAt(live.cScale, (above + below) / 2, (above - below) / 2),
  };
  if (free.length) panel.move(Object.fromEntries(free.map((name) => [name, point[name]])));
}

export function makeDraggable(chart, panel) {
  const { element } = chart;
  let touch; // where a finger came down, until it is clear that it does not mean to scroll
  let dragging = false;

  function follow(event) {
    const [area, { layout }] = [plotArea(element), chart.figure];
    const { drags } = layout.meta;
    if (drags === "point") return overPlane(panel, area, event);
    if (!panel.controls.offers(drags)) return;
    const slider = panel.controls.sliders.get(drags);
    const value = axisScale(layout, "x").value(area.xAt(event.clientX));
    panel.move({ [drags]: slider.picked(slider.indexOf(value) || 0) });
  }

  function begin(event) {
    [touch, dragging] = [undefined, true];
    if (event.type !== "pointerup") element.setPointerCapture(event.pointerId);
    panel.hold();
    follow(event);
  }

  element.addEventListener("pointerdown", (event) => {
    const { drags } = chart.figure.layout.meta;
    const onTools = event.target.closest(".modebar, .legend");
    if (!drags || event.button || onTools || dragMode(element)) return;
    const area = plotArea(element);
    if (!area.contains(event)) return;
    event.preventDefault();
    const onPoint =
      drags === "point" && distanceTo(panel.state, panel, area, event) <= FINGER_RADIUS;
    if (event.pointerType === "touch" && !onPoint) touch = event;
    else begin(event);
  });
  // A finger on the plane's point drags it up and down too, so the page must not scroll.
  const keepStill = (event) => dragging && event.preventDefault();
  element.addEventListener("touchstart", keepStill, { capture: true, passive: false });
  element.addEventListener("pointermove", (event) => {
    if (dragging) return follow(event);
    const [across, up] = ["clientX", "clientY"].map((way) => Math.abs(event[way] - touch?.[way]));
    if (across > Math.max(up, SIDEWAYS)) begin(event);
  });
  for (const type of ["pointerup", "pointercancel"]) {
    element.addEventListener(type, (event) => {
      if (touch && type === "pointerup") begin(event);
      [touch, dragging] = [undefined, false];
    });
  }
}
