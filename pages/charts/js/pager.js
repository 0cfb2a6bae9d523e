// Presenting a lesson in the app (`Pager` in pages/shell/blocks.py): the full screen, and the keys.

import { post } from "./channel.js";
import { element } from "./dom.js";
import { onTurn } from "./keys.js";

let now; // what Python last said, with the step that the keys have reached since
let sent;
let button;

const send = (changes) => {
  sent = post({ sender: "pager", changes });
};
const isShown = () => button.isConnected;

function present(on) {
  if (on)
    document.documentElement.requestFullscreen?.().catch(() => {}); // a frame may refuse
  else if (document.fullscreenElement) document.exitFullscreen();
  if (on !== now.presenting) send({ present: on ? "1" : "0" });
  now.presenting = on;
}

function turn(way) {
  if (!isShown()) return false;
  const step = now.step + way;
  if (step < 1 || step > now.count) return;
  now.step = step;
  send({ step: String(step) });
}

function start() {
  button = element("button", { type: "button", className: "fdiv-copy" });
  button.dataset.testid = "present";
  button.addEventListener("click", () => present(!now.presenting));
  onTurn(turn, () => now.presenting);
  document.addEventListener("fullscreenchange", () => {
    if (isShown() && !document.fullscreenElement) present(false);
  });
}

export function mount(host, data) {
  if (!button) start();
  if (now && now.lesson !== data.lesson) host.scrollIntoView({ block: "end" }); // from a card below
  if (!(data.acknowledged < sent?.id)) now = { ...data };
  button.textContent = data.presenting ? "Exit" : "Present";
  if (button.parentNode !== host) host.append(button);
}
