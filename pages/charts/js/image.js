// Saving a figure as an SVG or a PNG.

import { download, element } from "./dom.js";

export const DOTS_PER_INCH = 300;
const PNG_HEADER_BYTES = 33;
// Its length, "pHYs", 11,811 dots a metre across and up, the unit, and the checksum of all that.
const DENSITY_CHUNK = Uint8Array.from(
  "00000009 70485973 00002e23 00002e23 01 78a53f76".match(/\w\w/g),
  (pair) => Number.parseInt(pair, 16),
);

/** An image cannot use the page's fonts, so it carries the one that tells ν from v. */
function findNuFont() {
  const rules = [...document.querySelectorAll("style")].flatMap((x) => [...x.sheet.cssRules]);
  return rules.find((rule) => rule.style?.fontFamily === "Nu").cssText;
}

/** Draw a figure as an SVG, and give its text. */
export async function drawSvg(Plotly, figure) {
  const { width, height } = figure.layout;
  const svg = await Plotly.toImage(figure, { format: "svg", width, height, imageDataOnly: true });
  const style = svg.includes("ν") ? `<style>${findNuFont()}</style>` : "";
  return svg.replace(/<\/svg>$/, `${style}</svg>`);
}

export const findAddress = (svg) => `data:image/svg+xml,${encodeURIComponent(svg)}`;

/** A canvas gives the pixels, but not the chunk that tells a word processor how large they are. */
async function drawPng(svg) {
  const image = element("img", { src: findAddress(svg) });
  await image.decode();
  const [width, height] = [image.width, image.height].map((x) =>
    Math.floor((x * DOTS_PER_INCH) / 96),
  );
  const canvas = new OffscreenCanvas(width, height);
  canvas.getContext("2d").drawImage(image, 0, 0, width, height);
  const png = await canvas.convertToBlob();
  return [png.slice(0, PNG_HEADER_BYTES), DENSITY_CHUNK, png.slice(PNG_HEADER_BYTES)];
}

/** Have the browser save a figure. `format` is "svg" or "png". */
export async function saveImage(Plotly, figure, name, format) {
  const svg = await drawSvg(Plotly, figure);
  const [parts, type] = format === "png" ? [await drawPng(svg), "png"] : [[svg], "svg+xml"];
  download(`${name}.${format}`, new Blob(parts, { type: `image/${type}` }));
}
