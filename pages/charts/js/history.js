// One action of the user's makes one step of the browser's history.

const KEPT_BY_LINKS = ["present", "controls", "embed"];

let slider; // that the arrow keys are moving
let lastPush = {};

export function mergeSteps() {
  const push = history.pushState.bind(history);
  history.pushState = (state, title, url) => {
    const samePage = new URL(url, location).pathname === location.pathname;
    // On a change of page, Streamlit pushes the bare path, and Python then adds the query.
    const continues = lastPush.barePath || (slider && slider === lastPush.slider);
    if (samePage && continues) history.replaceState(state, title, url);
    else push(state, title, url);
    lastPush = { slider, barePath: !samePage && !location.search };
  };
  const noteInput = ({ type, key, target }) => {
    const slides =
      type === "keydown" && key !== "Tab" && target.matches('[type="range"], [role="slider"]');
    slider = slides ? target : undefined;
    if (!slides || slider !== lastPush.slider) lastPush = {};
  };
  for (const type of ["keydown", "pointerdown", "popstate"])
    addEventListener(type, noteInput, true);
}

/** Go to another page of the app as a link would, but in the same session. */
export function openLink(page, settings) {
  const query = new URLSearchParams(settings);
  for (const [name, text] of new URLSearchParams(location.search)) {
    if (KEPT_BY_LINKS.includes(name)) query.set(name, text);
  }
  history.pushState({}, "", `./${page}?${query}`);
  dispatchEvent(new PopStateEvent("popstate"));
}
