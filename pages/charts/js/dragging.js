// Moving a point by pointer, directly on a chart: over a plane, or along one slider.

import { dragMode, plotArea } from "./plotly_private.js";
import { axisScale, roundAt, roundest } from "./scales.js";

const STAR_RADIUS = 9;
const FINGER_RADIUS = 28;
const SIDEWAYS = 8;

function distance([x, y], area, { clientX, clientY }) {
  const [left, top] = area.clientOf(x, y);
  return Math.hypot(clientX - left, clientY - top);
}

const onPlane = ({ lam, c }, { live }) => [lam, live.cScale.position(c)];

function overPlane(panel, area, event) {
  const { live, state } = panel;
  const free = ["lam", "c"].filter((name) => panel.controls.offers(name));
  const snaps = free.length === 2 && !panel.content.readout.hidesOptimum;
  if (snaps && distance(onPlane(live.best(state.budget), panel), area, event) <= STAR_RADIUS) {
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

/** A press on a law takes hold of it. Any other press moves the last of the handles. */
function grabLaw(panel, area, event) {
  const { handles } = panel.content.controls;
  const away = (name) => distance(panel.live.place(panel.live.law(name, panel.state)), area, event);
  const [nearest] = handles.toSorted((a, b) => away(a) - away(b));
  const isOn = Boolean(nearest) && away(nearest) <= FINGER_RADIUS;
  const name = isOn ? nearest : handles.at(-1);
  const follow = (now, { clientX, clientY }) =>
    name && panel.move({ [name]: panel.live.lawAt(now.xAt(clientX), now.yAt(clientY), name) });
  return { isOn, follow };
}

/** A press on a density takes hold of its top, which moves it, or of its side, which stretches it. */
function grabDensity(panel, area, event) {
  const grips = panel.live.listGrips(panel.state).filter(({ name }) => panel.controls.offers(name));
  const away = ({ place, isHandle }) => distance(place, area, event) - STAR_RADIUS * isHandle;
  const [grip] = grips.toSorted((a, b) => away(a) - away(b));
  if (!grip || away(grip) > FINGER_RADIUS) return { isOn: false, follow: () => {} };
  const offset = grip.place[0] - area.xAt(event.clientX);
  const follow = (now, { clientX }) => {
    const slider = panel.controls.sliders.get(grip.name);
    const value = slider.picked(slider.indexOf(grip.valueAt(now.xAt(clientX) + offset)) || 0);
    if (clientX !== event.clientX || panel.streaming) panel.move({ [grip.name]: value });
  };
  return { isOn: true, follow };
}

/** What a press takes hold of: whether it `isOn` a point, and how that is to `follow` the pointer. */
function grab(chart, panel, area, event) {
  const { drags } = chart.figure.layout.meta;
  if (drags === "laws") return grabLaw(panel, area, event);
  if (drags === "densities") return grabDensity(panel, area, event);
  if (drags === "point") {
    const isOn = distance(onPlane(panel.state, panel), area, event) <= FINGER_RADIUS;
    return { isOn, follow: (...given) => overPlane(panel, ...given) };
  }
  const follow = (now, { clientX }) => {
    if (!panel.controls.offers(drags)) return;
    const slider = panel.controls.sliders.get(drags);
    const value = axisScale(chart.figure.layout, "x").value(now.xAt(clientX));
    panel.move({ [drags]: slider.picked(slider.indexOf(value) || 0) });
  };
  return { isOn: false, follow };
}

export function makeDraggable(chart, panel) {
  const { element } = chart;
  let touch; // where a finger came down, until it is clear that it does not mean to scroll
  let held;
  let dragging = false;

  const follow = (event) => held.follow(plotArea(element), event);

  function begin(event) {
    [touch, dragging] = [undefined, true];
    if (event.type !== "pointerup") element.setPointerCapture(event.pointerId);
    panel.hold();
    follow(event);
  }

  element.addEventListener("pointerdown", (event) => {
    const onTools = event.target.closest(".modebar, .legend");
    if (!chart.figure.layout.meta.drags || event.button || onTools || dragMode(element)) return;
    const area = plotArea(element);
    if (!area.contains(event)) return;
    event.preventDefault();
    held = grab(chart, panel, area, event);
    if (event.pointerType === "touch" && !held.isOn) touch = event;
    else begin(event);
  });
  // A finger on a point drags it up and down too, so the page must not scroll.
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
