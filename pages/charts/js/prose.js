// A lesson's words. pages/exports/prose.py has made the HTML, and none of it is the author's own.

import { element } from "./dom.js";

export function mount(host, { html }) {
  host.words ??= host.appendChild(element("div", { className: "fdiv-prose" }));
  if (host.html !== html) host.words.innerHTML = host.html = html;
}
