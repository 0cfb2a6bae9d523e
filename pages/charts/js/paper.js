// A chart as a figure for a paper: on white, at a size and a font size that the user chooses.

import { download, element } from "./dom.js";

const PIXELS_IN = { mm: 96 / 25.4, in: 96, px: 1 };
const PIXELS_IN_A_POINT = 96 / 72;
const DOTS_PER_INCH = 300;
const PNG_HEADER_BYTES = 33;
// Its length, "pHYs", 11,811 dots a metre across and up, the unit, and the checksum of all that.
const DENSITY_CHUNK = Uint8Array.from(
  "00000009 70485973 00002e23 00002e23 01 78a53f76".match(/\w\w/g),
  (pair) => Number.parseInt(pair, 16),
);
const SIDES = [150, 3000]; // in pixels

const FORM = `
  <b>A figure for a paper</b>
  <p>
    <label>Width <input name="width" type="number" step="any" value="140" required></label>
    <label>Height <input name="height" type="number" step="any" value="90" required></label>
    <label>Unit <select name="unit"><option>mm<option>in<option>px</select></label>
    <label>Font size in points
      <input name="font" type="number" step="any" min="5" max="36" value="9" required></label>
  </p>
  <p>
    <label><input name="titled" type="checkbox" checked> With its title</label>
    <label><input name="named" type="checkbox" checked> With the divergence, loss and budget</label>
  </p>
  <p class="alert" role="alert" hidden></p>
  <img alt="The figure as it will be saved">
  <p>
    <button value="svg">Save as SVG</button>
    <button value="png">Save as PNG, at ${DOTS_PER_INCH} dpi</button>
    <button type="button">Close</button>
  </p>`;

let dialog; // one for all charts, so that a paper's figures keep one size
let chart;

function setLimits({ width, height, unit }) {
  const [min, max] = SIDES.map((side) => Number((side / PIXELS_IN[unit.value]).toPrecision(2)));
  for (const box of [width, height]) Object.assign(box, { min, max });
}

function figureFor({ width, height, unit, font, titled, named }) {
  const stage = element("div", { className: "fdiv-board on-white" });
  document.body.append(stage);
  const [wide, tall] = [width, height].map((box) => Math.round(box.value * PIXELS_IN[unit.value]));
  const look = { font: font.value * PIXELS_IN_A_POINT, titled: titled.checked };
  try {
    return chart.redrawn(stage, { ...look, width: wide, height: tall, named: named.checked });
  } finally {
    stage.remove();
  }
}

/** Show the figure, or what is wrong with the choices. Returns the figure, if there is one. */
function preview(form) {
  const [problem, image] = form.querySelectorAll(".alert, img");
  const bad = form.querySelector(":invalid");
  const figure = !bad && figureFor(form.elements);
  const { width, height, margin } = figure?.layout ?? {};
  const fits = figure && Math.min(width - margin.l - margin.r, height - margin.t - margin.b) > 30;
  problem.textContent = bad
    ? `${bad.labels[0].textContent.trim()} must be from ${bad.min} to ${bad.max}.`
    : "The words leave no room for the chart. Choose a larger figure or a smaller font.";
  problem.hidden = fits;
  image.hidden = !fits;
  if (!fits) return;
  image.figure = figure;
  chart.Plotly.toImage(structuredClone(figure), { format: "svg", width, height }).then((source) => {
    if (image.figure === figure) image.src = source;
  });
  return figure;
}

/** Plotly's PNG has the pixels, but not the chunk that tells a word processor how large they are. */
async function savePng(figure, name) {
  const { width, height } = figure.layout;
  const look = { format: "png", width, height, scale: DOTS_PER_INCH / PIXELS_IN.in };
  const text = atob(await chart.Plotly.toImage(figure, { ...look, imageDataOnly: true }));
  const bytes = Uint8Array.from(text, (letter) => letter.charCodeAt(0));
  const parts = [bytes.slice(0, PNG_HEADER_BYTES), DENSITY_CHUNK, bytes.slice(PNG_HEADER_BYTES)];
  download(`${name}.png`, new Blob(parts, { type: "image/png" }));
}

function newDialog() {
  const form = element("form", { innerHTML: FORM, noValidate: true });
  const { elements } = form;
  let unit = elements.unit.value;
  setLimits(elements);
  form.addEventListener("input", () => {
    const factor = PIXELS_IN[unit] / PIXELS_IN[elements.unit.value];
    for (const box of factor === 1 ? [] : [elements.width, elements.height])
      box.value = Number((box.value * factor).toPrecision(4));
    unit = elements.unit.value;
    setLimits(elements);
    preview(form);
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const [figure, format] = [preview(form), event.submitter.value];
    if (!figure) return;
    const { width, height } = figure.layout;
    const filename = chart.fileName;
    if (format === "png") savePng(figure, filename);
    else chart.Plotly.downloadImage(figure, { format, filename, width, height });
  });
  form.querySelector('[type="button"]').addEventListener("click", () => dialog.close());
  const made = element("dialog", { className: "paper", ariaLabel: "A figure for a paper" }, form);
  made.dataset.testid = "figure-dialog";
  return made;
}

export function askForFigure(wanted) {
  chart = wanted;
  dialog ??= newDialog();
  chart.element.closest(".fdiv-board").append(dialog);
  dialog.showModal();
  preview(dialog.firstChild);
}
