// Streamlit inlines this file and calls it on every rerun. It loads the rest once.

// Streamlit's own bundle is at <base>/static/js/, whatever the base URL or the page.
const base = new URL("../../", document.querySelector('script[src*="static/js/"]').src);
let loading;

// A change of page takes two steps: Streamlit pushes the bare path, and Python then adds the
// query. The second replaces the first, so that one Back returns to the page before.
let onBarePath = false;
const push = history.pushState.bind(history);
history.pushState = (state, title, url) => {
  const samePage = new URL(url, location).pathname === location.pathname;
  if (samePage && onBarePath) history.replaceState(state, title, url);
  else push(state, title, url);
  onBarePath = !samePage && !location.search;
};
addEventListener("popstate", () => {
  onBarePath = !location.search;
});

function load(data) {
  const plotly = new Promise((resolve, reject) => {
    const script = document.createElement("script");
    script.src = new URL(data.plotly, base);
    // Keep our own reference: st.plotly_chart would overwrite the global.
    script.onload = () => resolve(window.Plotly);
    script.onerror = () => reject(new Error("plotly.js could not be loaded"));
    document.head.append(script);
  });
  return Promise.all([import(new URL(`${data.scripts}board.js`, base)), plotly]);
}

export default function mount({ data, parentElement: host, setStateValue }) {
  loading ??= load(data);
  loading.then(
    ([{ Board }, Plotly]) => {
      host.board ??= new Board(host, Plotly);
      host.board.receive(data, (message) => setStateValue("commit", message));
    },
    (error) => {
      loading = undefined;
      host.append(`The charts could not start (${error.message}). Reload the page.`);
    },
  );
  return () => setTimeout(() => host.isConnected || host.board?.dispose());
}
