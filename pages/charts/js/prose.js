// A lesson's words. pages/exports/prose.py has made the HTML, and none of it is the author's own.

import { element } from "./dom.js";
import { explain } from "./glossary.js";
import { ask } from "./question.js";

/** Explain the technical words of a text, and let its question be answered. */
export function enliven(words) {
  explain(words);
  for (const question of words.querySelectorAll(".question")) ask(question);
}

export function mount(host, { html }) {
  host.words ??= host.appendChild(element("div", { className: "fdiv-prose" }));
  if (host.html === html) return;
  host.words.innerHTML = host.html = html;
  enliven(host.words);
}
