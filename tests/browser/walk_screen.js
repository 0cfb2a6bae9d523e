// Runs before the app or a saved file, and reads the screen without the help of their scripts.
(() => {
  let sent = 0;
  let unanswered = false;
  let copied = "";
  window.WebSocket = class extends WebSocket {
    constructor(...given) {
      super(...given);
      this.addEventListener("message", () => {
        unanswered = false;
      });
    }
    send(message) {
      sent += 1;
      unanswered = true;
      super.send(message);
    }
  };
  if (navigator.clipboard) {
    navigator.clipboard.writeText = async (text) => {
      copied = text;
    };
  }
  window.open = window.print = () => {};

  const CONTROLS = `a[href], button, input:not([type=file]), select, textarea, summary,
    [role=button], [role=option], [role=tab], [role^=menuitem], [role=figure], .legend .traces`;
  const OVERLAYS = "dialog[open], [role=dialog], [role=menu], [role=listbox]";
  const ROLES = {
    ...{ a: "link", summary: "fold", textarea: "textbox", text: "textbox", number: "textbox" },
    ...{ range: "slider", checkbox: "switch", radio: "radio", "select-one": "select" },
  };

  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const texts = (...where) => all(...where).map((part) => part.textContent);
  const isSeen = (part) => part.checkVisibility({ visibilityProperty: true });
  const seen = (selector) => all(selector).filter(isSeen);
  const overlay = () => seen(OVERLAYS).at(-1);
  const roleOf = (part) => part.role ?? ROLES[part.type] ?? ROLES[part.localName] ?? "button";
  const isChosen = (part) => part.checked || part.ariaChecked === "true";
  const printed = (part) => [part.textContent, part.title];

  function labelOf(part) {
    if (part.role === "figure") return part.dataset.testid;
    const words = part.ariaLabel || (part.labels?.[0] ?? part).textContent || part.title;
    const label = words.replace(/keyboard_arrow_\w+?(?=[A-Z])|expand_\w+|★/, "").trim();
    const owner = part.closest("[role=figure], [data-testid^=table-], [role=listbox]");
    return owner ? `${owner.dataset.testid ?? owner.ariaLabel}: ${label}` : label;
  }

  /** The app's own name for a control, from which walk_link.py tells the setting that it shows. */
  function nameOf(part) {
    const id = part.dataset.testid ?? "";
    if (id === "follow-optimum") return "follow";
    const name = id.match(/^(?:input|slider)-(.+)/)?.[1];
    if (name) return name.replace("shared-", "shared_");
    const key = /st-key-(?:step-(?=[a-zA-Z]\S*-)(?![0-9a-f]{8}-))?(\S+?)(-[0-9a-f]{8})?-\d+(\s|$)/;
    return part.closest(".stElementContainer")?.className.match(key)?.[1] ?? "";
  }

  /** What a control shows, and what it will show after a click. */
  function valuesOf(part, role) {
    if (role === "switch") return [part.checked, !part.checked];
    if (role === "option") return [null, part.textContent];
    if (role === "radio") {
      const options = all("[role=radio], [type=radio]", part.closest("[role=radiogroup], fieldset"));
      return [options.findIndex(isChosen), options.indexOf(part)];
    }
    if (part.ariaPressed && part.closest("[role=toolbar]")?.ariaLabel) {
      const options = all("[aria-pressed]", part.closest("[role=toolbar]"));
      const pressed = (flipped) =>
        options.filter((x) => (x.ariaPressed === "true") !== (x === flipped));
      return [pressed(), pressed(part)].map((some) => some.map((x) => x.textContent).sort());
    }
    if (role === "combobox") return [part.value || part.placeholder, null];
    const hasText = ["textbox", "slider", "select"].includes(role);
    return [hasText ? (part.ariaValueText ?? part.value) : null, null];
  }

  function messageOf(part) {
    const row = part.closest(".stHorizontalBlock:has(.stSlider)") ?? part;
    const around = part.closest(".slider, dialog") ?? row.closest(".stVerticalBlock");
    return around ? texts(".alert:not([hidden]), .stAlert", around).join() : "";
  }

  /** Every control by its id, which is its role and label, and a number if that is not enough. */
  function findControls() {
    const found = new Map();
    for (const part of seen(CONTROLS)) {
      const id = `${roleOf(part)} ${labelOf(part)}`;
      let count = 1;
      while (found.has(count > 1 ? `${id} (${count})` : id)) count += 1;
      found.set(count > 1 ? `${id} (${count})` : id, part);
    }
    return found;
  }

  /** The part that a hand aims at. Streamlit hides its inputs inside what it draws for them. */
  function handleOf(part) {
    if (part.role === "figure") return part.querySelector(".nsewdrag") ?? part;
    if (part.type === "range") return part.closest(".stSlider [role=group] > div") ?? part;
    return (part.matches("[type=checkbox], [type=radio]") && part.closest("label")) || part;
  }

  function describe([id, part], front) {
    const role = roleOf(part);
    const [value, gives] = valuesOf(part, role);
    const holder = role === "option" ? document.activeElement : part;
    const isOff = part.closest(":disabled, [aria-disabled=true], .fdiv-board [inert]");
    // Streamlit gives a link to the first page no path.
    const link =
      part.href && new URL(part.getAttribute("href").replace(/^(?=\?|$)/, "./"), location);
    const leaves = link && link.host !== location.host;
    return {
      ...{ id, role, value, gives, label: labelOf(part), href: link?.href ?? "" },
      name: (value ?? gives) === null ? "" : nameOf(holder),
      message: value === null ? "" : messageOf(part),
      drags: part.layout?.meta?.drags ?? "",
      in_sidebar: Boolean(part.closest(".stSidebar")),
      usable: !isOff && !leaves && (front?.contains(part) ?? true),
    };
  }

  function whyBusy() {
    const app = document.querySelector(".stApp")?.dataset ?? {};
    const isApp = location.protocol !== "file:";
    const isMoving = ({ playState, effect }) =>
      playState === "running" && effect.target.matches("details, .stSidebar");
    const reasons = {
      "not connected": isApp && app.testConnectionState !== "CONNECTED",
      "the script runs": isApp && (app.testScriptState !== "notRunning" || unanswered),
      "the page is empty": !all(isApp ? ".stMain .stElementContainer" : ".fdiv-board").length,
      "a widget is loading": seen("[data-testid=stSkeleton]").length,
      "a click is held": all('[style*="cursor: progress"]').length,
      "a panel is not exact": isApp && seen(".fdiv-board:not([data-state=exact])").length,
      "a panel is being drawn": seen(".fdiv-board[data-state=drawing]").length,
      "a chart is empty": seen("[role=figure]:not(:has(.main-svg))").length,
      "something slides": document.getAnimations().some(isMoving),
    };
    return Object.keys(reasons).filter((reason) => reasons[reason]);
  }

  /** By how many pixels each chart's drawing passes its box, or its box the side of the window. */
  function measureOverflow(chart) {
    const box = chart.getBoundingClientRect();
    const drawn = chart.querySelector(".main-svg")?.getBoundingClientRect() ?? box;
    return Math.max(drawn.right - box.right, drawn.bottom - box.bottom, box.right - innerWidth);
  }

  function read() {
    const byId = (prefix, readOne) =>
      Object.fromEntries(
        seen(`[data-testid^=${prefix}-]`).map((part) => [
          part.dataset.testid.slice(prefix.length + 1),
          readOne(part),
        ]),
      );
    const cellsOf = (row) =>
      Object.fromEntries(all("td", row).map((cell) => [cell.dataset.heading, printed(cell)]));
    const front = overlay();
    const words = `.stMain :is(.stMarkdown, .stAlert), .fdiv-board .caption,
      [role=figure]:not(.outdated, .behind) :is(.annotation-text, .gtitle)`;
    return {
      address: location.pathname + location.search + location.hash,
      busy: whyBusy(),
      page: texts("[data-testid$=NavLink][aria-current=page]")[0] ?? "",
      controls: [...findControls()].map((pair) => describe(pair, front)),
      has_overlay: Boolean(front),
      numbers: { ...byId("term", printed), ...byId("bound", printed) },
      is_preview: seen(".fdiv-board:not([data-state=exact])").length > 0,
      tables: byId("table", (table) => all("tbody tr", table).map(cellsOf)),
      overflows: byId("chart", measureOverflow),
      words: seen(words)
        .map((part) => part.textContent)
        .join(" | "),
      alerts: texts(".stMain .stAlert"),
      exceptions: texts(".stException"),
      copied,
      sent,
    };
  }

  /** The screen as JSON, once it has been at rest twice in a row, or else after this long. */
  async function readAtRest(seconds, ignored = []) {
    const deadline = performance.now() + 1000 * seconds;
    for (let calm = 0; calm < 2 && performance.now() < deadline; ) {
      await new Promise((resolve) => setTimeout(resolve, 35));
      calm = whyBusy().every((reason) => ignored.some((x) => reason.includes(x))) ? calm + 1 : 0;
    }
    return JSON.stringify(read());
  }

  const find = (id) => findControls().get(id);

  /** Scroll to a control. Gives its box, and a point near these shares of it that a hand can hit. */
  function aim(id, across, down) {
    const part = find(id);
    if (!part) return null;
    const handle = handleOf(part);
    handle.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
    const box = handle.getClientRects()[0] ?? handle.getBoundingClientRect();
    const whole = part.role === "figure" ? part : handle;
    for (const share of [down, 0.5, 0.8, 0.2]) {
      const [x, y] = [box.x + across * box.width, box.y + share * box.height];
      const hit = document.elementFromPoint(x, y);
      const isTool = part.role === "figure" && hit?.closest(".legend, .modebar");
      if (whole.contains(hit) && !isTool)
        return { x, y, left: box.x, top: box.y, width: box.width };
    }
    return null;
  }

  const topOf = (id) => find(id) && handleOf(find(id)).getClientRects()[0]?.y;

  /** As a click in the top bar, whose links a phone keeps out of sight. */
  function openPage(title) {
    const links = all("[data-testid=stTopNavLink], [data-testid=stSidebarNavLink]");
    links.find((link) => link.textContent === title).click();
  }

  window.walk = { readAtRest, find, aim, topOf, openPage };
})();
