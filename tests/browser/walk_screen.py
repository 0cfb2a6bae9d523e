"""Reading what is on screen, without the help of the app's own scripts."""

from dataclasses import dataclass

from tests.browser.walk_link import Link
from tests.pages.running import Printed

# It runs before the app, to see whether the server owes an answer and what is copied.
LISTEN = """
window.WebSocket = class extends WebSocket {
  constructor(...given) {
    super(...given);
    this.addEventListener("message", () => { window.unanswered = false; });
  }
  send(message) { window.unanswered = true; super.send(message); }
};
if (navigator.clipboard) {
  const write = navigator.clipboard.writeText.bind(navigator.clipboard);
  navigator.clipboard.writeText = (text) => write(window.copied = text);
}"""

_READ = """() => {
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const texts = (...where) => all(...where).map((part) => part.textContent);
  const seen = (part) => part.checkVisibility() && !part.closest("details:not([open])");
  const controls = [];
  for (const box of all(".fdiv-board .slider [type=text]").filter(seen)) {
    const id = box.dataset.testid.replace("input-", "");
    const isShared = box.closest(".fdiv-board").querySelector("[data-testid=chart-lambdas]");
    const name = (isShared && { lambda: "shared_lam", c: "shared_c" }[id]) || id;
    const message = texts(".alert:not([hidden])", box.parentNode).join();
    const range = box.parentNode.querySelector("[type=range]");
    const twin = all(`[data-testid=input-${id}]`).indexOf(box); // Compare has two of each
    for (const [kind, part] of [["box", box], ["slider", range]]) {
      const selector = `[data-testid=${part.dataset.testid}] >> nth=${twin}`;
      controls.push({ name, kind, value: part.ariaValueText ?? part.value, message, selector });
    }
  }
  for (const { checked: value } of all("[data-testid=follow-optimum]").filter(seen)) {
    controls.push({ name: "follow", kind: "toggle", value, selector: ".seek label" });
  }
  for (const widget of all(".stElementContainer[class*=st-key-]")) {
    const name = widget.className.match(/st-key-(\\S+)-\\d+(\\s|$)/)?.[1];
    // The calculator has tests of its own, and no link holds the way a file is read.
    if (!name || /^(own|pending|negate|upload)/.test(name) || !widget.checkVisibility()) continue;
    const find = (selector) => widget.querySelector(selector);
    const options = all("[role=radio], [type=radio]", widget);
    const chosen = options.findIndex((x) => x.checked || x.ariaChecked === "true");
    const pressed = texts("[aria-pressed=true]", widget).sort();
    const [kind, value, part] =
      find("[role=combobox]") ? ["list", find("input").value, "input"]
      : find("[type=range]") ? ["thumb", find("input").ariaValueText, "input"]
      : find("[type=text]") ? ["box", find("input").value, "input"]
      : find("[role=switch]") ? ["toggle", find("input").checked, "label p"]
      : options.length ? ["segments", chosen, ":is(button[role=radio], label:has([type=radio]))"]
      : find("[aria-pressed]") ? ["pills", pressed, "[aria-pressed]"]
      : [];
    if (!kind) continue;
    const around = (widget.closest(".stColumn > *") && /-(box|slider)$/.test(name)
      ? widget.closest(".stHorizontalBlock") : widget).parentNode.closest(".stVerticalBlock");
    controls.push({
      name, kind, value,
      message: texts(".stAlert", around).join(),
      selector: `.${widget.className.match(/st-key-\\S+/)[0]} ${part}`,
      usable: seen(widget) && !find(":disabled"),
    });
  }
  const app = document.querySelector("[data-testid=stApp]")?.dataset ?? {};
  const byId = (prefix, read) => Object.fromEntries(
    all(`[data-testid^=${prefix}-]`).filter(seen)
      .map((part) => [part.dataset.testid.slice(prefix.length + 1), read(part)]));
  const printed = (part) => [part.textContent, part.title];
  const cellsOf = (row) =>
    Object.fromEntries(all("td", row).map((x) => [x.dataset.heading, printed(x)]));
  return {
    address: location.pathname + location.search,
    busy: Object.entries({
      "not connected": app.testConnectionState !== "CONNECTED",
      "the script runs": app.testScriptState !== "notRunning" || window.unanswered,
      "a click is held": all('[style*="cursor: progress"]').length,
      "a panel is not exact": all(".fdiv-board:not([data-state=exact])").length,
      "a chart is empty": all("[data-testid^=chart-]:not(:has(.main-svg))").length,
      "a fold is opening": all("details").some((fold) => fold.getAnimations().length),
      "there is no panel": !all(".fdiv-board").length,
    }).filter(([, holds]) => holds).map(([reason]) => reason),
    page: texts("[data-testid=stTopNavLink][aria-current=page]")[0] ?? "",
    controls,
    numbers: { ...byId("term", printed), ...byId("bound", printed) },
    tables: byId("table", (table) => all("tbody tr", table).map(cellsOf)),
    charts: byId("chart", (chart) => chart.layout?.meta?.drags ?? ""),
    buttons: all(".stMain .stButton button, .fdiv-board :is(.action, .seek button)").filter(seen)
      .map((button) => button.textContent.replace("★", "").trim()),
    words: texts(".stMain :is(.stMarkdown, .stAlert, .annotation-text)").join(" "),
    alerts: texts(".stMain .stAlert"),
    exceptions: texts(".stException"),
    copied: window.copied ?? "",
  };
}"""


def _printed(pairs):
    return {name: Printed(*pair) for name, pair in pairs.items()}


@dataclass
class Control:
    name: str
    kind: str
    value: object
    selector: str
    message: str = ""
    usable: bool = True


@dataclass
class Screen:
    address: str
    busy: list  # why it is not at rest
    page: str
    controls: list
    numbers: dict
    tables: dict
    charts: dict  # with the setting that a drag on each changes
    buttons: list
    words: str
    alerts: list
    exceptions: list
    copied: str

    @classmethod
    def of(cls, page):
        found = page.evaluate(_READ)
        found["controls"] = [Control(**x) for x in found["controls"]]
        found["numbers"] = _printed(found["numbers"])
        found["tables"] = {name: [*map(_printed, x)] for name, x in found["tables"].items()}
        return cls(**found)

    @property
    def link(self):
        return Link(self.address)

    def control(self, name):
        return next((x for x in self.controls if x.name == name), None)

    def complains_of(self, name):
        return any(x.message for x in self.controls if x.name == name)
