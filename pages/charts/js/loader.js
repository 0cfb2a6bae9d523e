// Streamlit inlines this file, and calls it whenever a component's data change. It loads the script
// that the data name, once, and hands them to that script's `mount`.

// Streamlit's own bundle is at <base>/static/js/, whatever the base URL or the page.
const base = new URL("../../", document.querySelector('script[src*="static/js/"]').src);
const loading = new Map();

const loadPlotly = (address) =>
  new Promise((resolve, reject) => {
    const script = document.createElement("script");
    script.src = new URL(address, base);
    // Keep our own reference: st.plotly_chart would overwrite the global.
    script.onload = () => resolve(window.Plotly);
    script.onerror = () => reject(new Error("plotly.js could not be loaded"));
    document.head.append(script);
  });

export default function mount({ data, parentElement: host, setStateValue }) {
  const key = `${data.script} ${data.plotly}`;
  if (!loading.has(key)) {
    const parts = [import(new URL(data.script, base)), data.plotly && loadPlotly(data.plotly)];
    loading.set(key, Promise.all(parts));
  }
  loading.get(key).then(
    ([script, Plotly]) => script.mount(host, data, { Plotly, setStateValue }),
    (error) => {
      loading.delete(key);
      host.append(`This part could not start (${error.message}). Reload the page.`);
    },
  );
  return () => setTimeout(() => host.isConnected || host.panel?.dispose());
}
