// Axes, round numbers, and how numbers are written.

export const clamp = (x, low, high) => Math.min(Math.max(x, low), high);

export const spaced = (low, high, count) =>
  Array.from({ length: count }, (_, i) => low + ((high - low) * i) / (count - 1));

export const linearScale = { position: (value) => value, value: (position) => position };

export const logScale = { position: Math.log, value: Math.exp };

/** Linear within `width` of `centre`, and logarithmic beyond. */
export const warpScale = ({ centre, width }) => ({
  position: (value) => Math.asinh((value - centre) / width),
  value: (position) => centre + width * Math.sinh(position),
});

/** The scale that Python names: "linear", "log", or a warp's centre and width. */
export const scaleOf = (scale) =>
  ({ linear: linearScale, log: logScale })[scale] ?? warpScale(scale);

/** Between true values and Plotly's coordinates, on an axis such as "x" or "y2". */
export function axisScale({ meta }, axis) {
  return scaleOf(meta.warps[axis.replace(/^(.)/, "$1axis")] ?? "linear");
}

/** The number in [low, high] with the fewest digits, and of those the nearest to `target`. */
export function roundest(low, high, target) {
  if (low <= 0 && high >= 0) return 0;
  const first = Math.floor(Math.log10(Math.max(-low, high))) + 1;
  for (let power = first; power > first - 17; power--) {
    for (const unit of [10, 5, 2].map((digit) => digit * 10 ** (power - 1))) {
      const [least, most] = [Math.ceil(low / unit), Math.floor(high / unit)];
      if (least <= most) {
        return Number((clamp(Math.round(target / unit), least, most) * unit).toPrecision(15));
      }
    }
  }
  return target;
}

/** The roundest value within `slack` of a position on `scale`. */
export const roundAt = (scale, position, slack) =>
  roundest(scale.value(position - slack), scale.value(position + slack), scale.value(position));

export function format(value, digits) {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "…" : value > 0 ? "+∞" : "−∞";
  const short = Number(value.toPrecision(digits));
  const plain =
    short === 0 || (Math.abs(short) >= 1e-4 && Math.abs(short) < 10 ** Math.max(digits, 6));
  const text = plain ? String(short) : short.toExponential().replace("e+", "e");
  return text.replaceAll("-", "−");
}

/** The shortest text that reads back as `value`. */
export function exactText(value) {
  const [plain, short] = [format(value, 17), format(value, Math.max(digitsOf(value), 1))];
  return Math.abs(value) >= 1e7 && short.length < plain.length ? short : plain;
}

/** A typed number, with a point or a comma for decimals. NaN for "1,000", which has two readings. */
export function parseNumber(text) {
  const plain = text.replaceAll("−", "-");
  const valid = /^[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?$/i.test(plain);
  return valid && !/^[-+]?[1-9]\d{0,2},\d{3}$/.test(plain) ? Number(plain.replace(",", ".")) : NaN;
}

const digitsOf = (value) => value.toExponential().replace(/^-|\.|e.*/g, "").length;

const tickText = (value) => format(value, Math.abs(value) < 1e5 ? 12 : digitsOf(value));

function evenValues(low, high, count) {
  const step = roundest((0.9 * (high - low)) / count, (2.3 * (high - low)) / count, 0);
  const first = Math.ceil(low / step);
  return Array.from({ length: 2 * count }, (_, k) => Number(((first + k) * step).toPrecision(14)));
}

/** About `count` round ticks between two positions: evenly spaced, if the axis is near linear. */
export function ticks(scale, [low, high], count) {
  const gap = (high - low) / count;
  const inView = (value) => scale.position(value) >= low && scale.position(value) <= high;
  const steps = spaced(low, high - gap, count).map((at) => scale.value(at + gap) - scale.value(at));
  // Anchor on 0 when it is in view, so that it always gets a tick.
  const first = inView(0) ? low + ((scale.position(0) - low) % gap) : low + gap / 2;
  const values =
    Math.max(...steps) < 2 * Math.min(...steps)
      ? evenValues(scale.value(low), scale.value(high), count)
      : Array.from({ length: count + 1 }, (_, k) => roundAt(scale, first + k * gap, 0.3 * gap));
  const shown = [...new Set(values.filter(inView))];
  return { tickvals: shown.map(scale.position), ticktext: shown.map(tickText) };
}

/** Ticks for one of Plotly's log axes, whose own minor labels read as 2 and 5 in every decade. */
export function logTicks([low, high], count) {
  const decades = high - low;
  let values;
  if (decades < 0.8) {
    values = evenValues(10 ** low, 10 ** high, count);
  } else {
    const digits = count >= 3 * decades ? [1, 2, 5] : count >= 1.6 * decades ? [1, 3] : [1];
    const stride = Math.ceil(decades / (1.3 * count));
    values = [];
    for (let power = Math.floor(low / stride) * stride; power <= high; power += stride) {
      values.push(...digits.map((digit) => Number(`${digit}e${power}`)));
    }
  }
  return { tickvals: values, ticktext: values.map(tickText) };
}
