// What runs in a saved file (pages/exports/standalone.py): it unpacks Plotly and the panels, and
// shows a lesson one step at a time.

import { element } from "./dom.js";
import { onTurn } from "./keys.js";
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

/** A panel is made when it is first seen, since its charts need to know their size. */
async function open(host) {
  try {
    const [Plotly, recording] = await Promise.all([
      plotly,
      unpacked(host.querySelector("template")).json(),
    ]);
    if (host.clientWidth) host.panel ??= new RecordedPanel(host, Plotly, recording);
  } catch (error) {
    host.append(`This browser could not show the charts (${error.message}).`);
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
    const host = steps[place].querySelector("section");
    if (!host.panel) open(host);
  }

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

const steps = [...document.querySelectorAll("article")];
if (steps.length) startLesson(steps);
else document.querySelectorAll("section").forEach(open);
