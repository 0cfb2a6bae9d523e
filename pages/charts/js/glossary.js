// Explaining the words of words.js: on hover or tap where they stand, and all at once in a list.

import { element } from "./dom.js";
import { WORDS } from "./words.js";

const ENTRIES = WORDS.trim()
  .split("\n")
  .slice(2)
  .map((row) => row.split("|").map((cell) => cell.trim()))
  .map(([, names, symbol, meaning]) => ({ names: names.split(", "), symbol, meaning }));
const BY_NAME = new Map(ENTRIES.flatMap((x) => x.names.map((name) => [name.toLowerCase(), x])));
const LONGEST_FIRST = [...BY_NAME.keys()].sort((a, b) => b.length - a.length);
const NAME = new RegExp(`(?<![\\p{L}-])(${LONGEST_FIRST.join("|")})s?(?![\\p{L}-])`, "giu");
const LEFT_ALONE = "math, code, a, button, .word, .legend";

const tip = element("div", { className: "fdiv-tip", role: "tooltip", hidden: true });

function showTip({ target }) {
  const word = target.closest?.(".word");
  tip.hidden = !word;
  if (!word) return;
  tip.textContent = word.getAttribute("aria-description");
  document.body.append(tip);
  const { left, top, bottom } = word.getBoundingClientRect();
  const fitsBelow = bottom + tip.offsetHeight + 12 < innerHeight;
  tip.style.left = `${Math.max(Math.min(left, innerWidth - tip.offsetWidth - 8), 8)}px`;
  tip.style.top = `${fitsBelow ? bottom + 6 : top - tip.offsetHeight - 6}px`;
}

for (const type of ["pointerover", "scroll", "keydown"]) addEventListener(type, showTip, true);

function makeWord({ namespaceURI }, text) {
  const word = document.createElementNS(
    namespaceURI,
    namespaceURI.endsWith("svg") ? "tspan" : "span",
  );
  word.classList.add("word");
  word.textContent = text;
  return word;
}

/** Mark the words in `part` that `scope` has not yet, so that a pointer or a finger gets a meaning. */
export function explain(part, scope = part) {
  const told = [...scope.querySelectorAll(".word")].map((x) => x.getAttribute("aria-description"));
  const walker = document.createTreeWalker(part, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const text = walker.currentNode;
    if (text.parentElement.closest(LEFT_ALONE)) continue;
    for (const { 0: whole, 1: name, index } of text.data.matchAll(NAME)) {
      const meaning = `${BY_NAME.get(name.toLowerCase()).meaning}.`;
      if (told.includes(meaning)) continue;
      told.push(meaning);
      const word = makeWord(text.parentElement, whole);
      word.setAttribute("aria-description", meaning);
      const rest = text.splitText(index); // the walker comes to it next
      rest.deleteData(0, whole.length);
      rest.before(word);
      break;
    }
  }
}

/** A button that opens the whole glossary. */
export function mount(host) {
  if (host.querySelector("dialog")) return;
  const list = ENTRIES.flatMap(({ names, symbol, meaning }) => [
    element("dt", {}, symbol ? `${names[0]}, ${symbol}` : names[0]),
    element("dd", {}, `${meaning}.`),
  ]);
  const close = element("form", { method: "dialog" }, element("button", {}, "Close"));
  const look = { className: "fdiv-glossary", ariaLabel: "Glossary" };
  const dialog = element("dialog", look, close, element("dl", {}, ...list));
  const open = element("button", { type: "button", className: "fdiv-copy" }, "Glossary");
  open.addEventListener("click", () => dialog.showModal());
  host.append(open, dialog);
}
