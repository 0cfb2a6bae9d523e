// What runs in a saved file (pages/exports/standalone.py): it unpacks Plotly and the panels, and
// shows a lesson one step at a time.

import { element } from "./dom.js";
import { onTurn } from "./keys.js";
import { enliven } from "./prose.js";
import { RecordedPanel } from "./recorded.js";

function unpacked(template) {
  const text = atob(template.content.textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

async function loadPlotly() {
  const textContent = await unpacked(document.getElementById("plotly")).text();
  const { nonce } = document.querySelector("script");
  document.head.append(element("script", { nonce, textContent }));
  return window.Plotly;
}

const plotly = loadPlotly();

/** The recording for the radio buttons that are checked. They are in the order of a counter. */
function chosenRecording(step) {
  let place = 0;
  for (const choice of step.querySelectorAll("fieldset")) {
    const buttons = [...choice.querySelectorAll("input")];
    place = place * buttons.length + buttons.findIndex((button) => button.checked);
  }
  return step.querySelectorAll("template")[place];
}

/** A step's panels are made when it is first seen, since their charts need to know their size. */
async function open(step, startsAgain = false) {
  const template = chosenRecording(step);
  if (!template || template === step.shown) return;
  try {
    const [Plotly, recording] = await Promise.all([plotly, unpacked(template).json()]);
    if (step.hidden || template === step.shown || template !== chosenRecording(step)) return;
    const earlier = step.panels ?? [];
    Object.assign(step, { shown: template, panels: [] });
    for (const [k, host] of step.querySelectorAll("section").entries()) {
      earlier[k]?.dispose();
      host.replaceChildren();
      step.panels.push(new RecordedPanel(host, Plotly, recording, step.panels));
      if (earlier[k] && !startsAgain) step.panels[k].takeOver(earlier[k]);
    }
  } catch (error) {
    step.append(`This browser could not show the charts (${error.message}).`);
    throw error;
  }
}

function startLesson(steps) {
  const nav = document.querySelector("nav");
  const [list, previous, next] = nav.querySelectorAll("details, [rel]");
  const current = () => Math.max(steps.indexOf(document.getElementById(location.hash.slice(1))), 0);

  function show() {
    const place = current();
    for (const step of steps) step.hidden = step !== steps[place];
    list.open = false;
    list.firstChild.textContent = `Step ${place + 1} of ${steps.length}`;
    for (const [link, to] of new Map([[previous, steps[place - 1]]]).set(next, steps[place + 1])) {
      link.href = `#${(to ?? steps[place]).id}`;
      link.ariaDisabled = !to;
    }
    scrollTo(0, 0);
    open(steps[place]);
  }

  // In a notebook's frame, such a link would lead to the notebook's own address.
  nav.addEventListener("click", (event) => {
    const link = event.target.closest("a");
    if (!link) return;
    event.preventDefault();
    location.hash = link.getAttribute("href");
  });
  const screen = nav.querySelector("button");
  screen.hidden = !document.fullscreenEnabled;
  screen.addEventListener("click", () =>
    document.fullscreenElement
      ? document.exitFullscreen()
      : document.documentElement.requestFullscreen(),
  );
  onTurn((way) => {
    location.hash = (steps[current() + way] ?? steps[current()]).id;
  });
  addEventListener("hashchange", show);
  show();
}

for (const words of document.querySelectorAll(".fdiv-prose")) enliven(words);
const steps = [...document.querySelectorAll("article")];
for (const step of steps) {
  step.addEventListener("change", ({ target }) => open(step, target.name?.endsWith("-placement")));
}
if (steps.length > 1) startLesson(steps);
else open(steps[0]);
