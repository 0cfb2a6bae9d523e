// A chart's or a table's numbers as a CSV file.

import { download } from "./dom.js";

const plainText = (html) => html.replace(/<sub>/g, "_").replace(/<[^>]*>/g, "");

/** Text that a spreadsheet would run as a formula gets an apostrophe in front. */
function cell(value = "") {
  if (Number.isFinite(value)) return String(value);
  const text = typeof value === "number" ? String(value).replace("Infinity", "inf") : value;
  return `"${(/^\s*[=+\-@]/.test(text) ? `'${text}` : text).replaceAll('"', '""')}"`;
}

function save(name, rows) {
  const text = `\ufeff${rows.map((row) => row.map(cell).join(",")).join("\r\n")}\r\n`;
  download(`${name}.csv`, new Blob([text], { type: "text/csv" }));
}

/** One row a point, in true values whatever the axes: see `meta` in pages/charts/figure.py. */
export function saveChart(name, traces) {
  const records = traces.flatMap(({ uid, name: shown, meta, customdata = [] }) => {
    const series = plainText(shown || uid);
    if ("level" in meta) return [{ series, value: meta.level }];
    const points = Array.isArray(customdata[0]?.[0]) ? customdata.flat() : customdata;
    return (meta.columns ? points : []).map((point) => ({
      series,
      ...Object.fromEntries(meta.columns.map((column, j) => [column, point[j]])),
    }));
  });
  const columns = [...new Set(records.flatMap(Object.keys))];
  save(name, [columns, ...records.map((record) => columns.map((column) => record[column]))]);
}

export function saveTable(name, columns, rows) {
  save(name, [columns.map(({ text }) => text), ...rows]);
}
