// A chart as a figure for a paper: on white, at a size and a font size that the user chooses.

import { element } from "./dom.js";
import { DOTS_PER_INCH, drawSvg, findAddress, saveImage } from "./image.js";

const PIXELS_IN = { mm: 96 / 25.4, in: 96, px: 1 };
const PIXELS_IN_A_POINT = 96 / 72;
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
  const [wide, tall] = [width, height].map((box) => Math.round(box.value * PIXELS_IN[unit.value]));
  const look = { font: font.value * PIXELS_IN_A_POINT, titled: titled.checked, isOnWhite: true };
  return chart.redraw({ ...look, width: wide, height: tall, named: named.checked });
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
  drawSvg(chart.Plotly, structuredClone(figure)).then((svg) => {
    if (image.figure === figure) image.src = findAddress(svg);
  });
  return figure;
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
    if (figure) saveImage(chart.Plotly, figure, chart.fileName, format);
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
