// The one way from the panels to Python (pages/shell/runtime/session.py).
//
// Messages go in order, and go again until Python acknowledges them. After a lost connection they
// follow a snapshot of the session, from which a new session can carry on.

import { mergeSteps } from "./history.js";
import { isUnstored, storeLesson, watchLesson } from "./storage.js";
import {
  BUTTONS,
  closeSidebarAfter,
  isConnected,
  isLessonBox,
  isRunning,
  isTextBox,
  LINKS,
  mendLink,
  onReconnection,
  PAGE,
  shieldSwitch,
} from "./streamlit_private.js";

const OUR_BUTTONS =
  '.fdiv-board button:not(.play, .modebar-btn), .modebar-btn[data-attr="save"], .fdiv-copy';
const REFUSALS = '.fdiv-board .slider .alert:not([hidden]), [class*="st-key-refused-"]';
const ANSWERED_ABOVE = '[class*="st-key-to-top"]'; // a button whose result is at the top of the page
const POLL_MS = 25;
const TIMEOUT_MS = 3000; // for a run that never comes

let transmit;
let snapshot;
let outbox = [];
let lastId = Date.now();
let unsaved = false; // the user's lesson has not been downloaded as it is
let writing = false; // a box of that lesson holds words that Python has not had
let typed = false; // into one of Streamlit's boxes, since the last run ended

function flush() {
  if (isConnected()) transmit?.("messages", structuredClone(outbox));
}

/** The message gets an `id`, which is raised if it has to go again. */
export function post(message) {
  outbox.push(Object.assign(message, { id: ++lastId }));
  flush();
  return message;
}

function resume() {
  if (!snapshot) return;
  const earlier = outbox.find((message) => message.resume) ?? { sender: "page", resume: snapshot };
  outbox = [earlier, ...outbox.filter((message) => !message.resume)];
  for (const message of outbox) message.id = ++lastId;
  flush();
}

const isAhead = () =>
  typed ||
  outbox.length > 0 ||
  document.querySelector('.fdiv-board:is([data-state="waiting"], [data-state="drawing"])');

/** Resolves once Python has answered all that the user has entered, and the answer is on screen. */
export async function settled() {
  for (let [calm, idle] = [0, 0]; calm < 2 && idle < TIMEOUT_MS; ) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    const busy = isRunning() || !isConnected();
    calm = busy || isAhead() ? 0 : calm + 1;
    idle = busy ? 0 : idle + POLL_MS;
  }
  typed = false;
}

let replayed;

const refusals = () => [...document.querySelectorAll(REFUSALS)].map((part) => part.textContent);

/** A button or a link acts on what it was drawn with, so its click waits for the page to catch up. */
async function holdClick(event) {
  const link = event.target.closest(LINKS);
  const target = link ?? event.target.closest(`${BUTTONS}, ${OUR_BUTTONS}`);
  if (!target || event.ctrlKey || event.metaKey) return;
  if (target !== replayed) {
    // Safari leaves the focus in a box when a button is pressed.
    if (document.activeElement.matches("input, textarea")) document.activeElement.blur();
    if (isAhead() || (!link && isRunning())) {
      event.preventDefault();
      event.stopImmediatePropagation();
      target.style.cursor = "progress";
      const earlier = refusals();
      await settled();
      target.style.cursor = "";
      // The click was meant for what was typed, and would also wipe the reason for refusing it.
      if (refusals().some((text) => !earlier.includes(text))) return;
      replayed = target;
      if (target.isConnected) target.click();
      replayed = undefined;
      return;
    }
  }
  if (link) closeSidebarAfter(link);
  if (target.closest(ANSWERED_ABOVE)) target.closest(PAGE).scrollTo({ top: 0, behavior: "smooth" });
}

function start() {
  mergeSteps();
  onReconnection(resume);
  addEventListener("click", holdClick, true);
  for (const type of ["pointerdown", "click"]) addEventListener(type, shieldSwitch, true);
  watchLesson((lesson) => post({ sender: "storage", lesson }));
  for (const type of ["input", "focusout"]) {
    addEventListener(type, ({ target }) => {
      writing = type === "input" && isLessonBox(target);
    });
  }
  addEventListener("beforeunload", (event) => {
    if (writing || (unsaved && isUnstored())) event.preventDefault();
  });
  for (const type of ["pointerover", "focusin"]) addEventListener(type, mendLink, true);
  const noteTyping = ({ target }) => {
    typed ||= Boolean(isTextBox(target));
  };
  addEventListener("change", noteTyping, true);
}

/** Python mounts this at the start of each run, to listen, and at the end, with a snapshot. */
export function mount(_, data, { setStateValue }) {
  if (data.snapshot) {
    ({ snapshot, unsaved } = data);
    typed = false;
    outbox = outbox.filter((message) => message.id > data.acknowledged);
    // Until these are answered, Python's lesson may be older than the stored one.
    const isBehind = outbox.some((message) => message.resume || "lesson" in message);
    if ("lesson" in data && !isBehind && storeLesson(data.lesson)) writing = false;
    return;
  }
  const first = !transmit;
  transmit = setStateValue;
  if (first) start();
  if (first && outbox.length) flush();
}
