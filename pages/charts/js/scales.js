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

function plainText(value, digits) {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "…" : value > 0 ? "+∞" : "−∞";
  const short = Number(value.toPrecision(digits));
  const plain =
    short === 0 || (Math.abs(short) >= 1e-6 && Math.abs(short) < 10 ** Math.max(digits, 6));
  const text = plain ? String(short) : short.toExponential().replace("e+", "e");
  return text.replaceAll("-", "−");
}

/** A number to so many digits. A large one has commas between its thousands. */
export function format(value, digits) {
  const short = Number(value.toPrecision(digits));
  if (!(Math.abs(short) >= 1000 && Math.abs(short) < 1e13)) return plainText(value, digits);
  return short.toLocaleString("en-GB", { maximumSignificantDigits: digits }).replace("-", "−");
}

export const DIGITS = 4;

/** The usual number of digits, or more if two values that differ would look the same. */
export function digitsApart(values, least = DIGITS) {
  const differ = (a, b) => Math.abs(a - b) > 1e-9 * Math.max(Math.abs(a), Math.abs(b));
  const confused = (digits) =>
    values.some((a) => values.some((b) => differ(a, b) && format(a, digits) === format(b, digits)));
  let digits = least;
  while (digits < 12 && confused(digits)) digits++;
  return digits;
}

/** The shortest text that reads back as `value`. */
export function exactText(value) {
  const [plain, short] = [17, Math.max(digitsOf(value), 1)].map((digits) =>
    plainText(value, digits),
  );
  return Math.abs(value) >= 1e7 && short.length < plain.length ? short : plain;
}

/** A typed number, with a point or a comma for decimals. NaN for "1,000", which has two readings. */
export function parseNumber(text) {
  const plain = text.replaceAll("−", "-");
  const valid = /^[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?$/i.test(plain);
  return valid && !/^[-+]?[1-9]\d{0,2},\d{3}$/.test(plain) ? Number(plain.replace(",", ".")) : NaN;
}

const digitsOf = (value) => value.toExponential().replace(/^-|\.|e.*/g, "").length;

function tickText(value) {
  return Math.abs(value) < 1e7 ? format(value, 12) : plainText(value, digitsOf(value));
}

function evenValues(low, high, count) {
  const step = roundest((0.9 * (high - low)) / count, (2.3 * (high - low)) / count, 0);
  const first = Math.ceil(low / step);
  return Array.from({ length: 2 * count }, (_, k) => Number(((first + k) * step).toPrecision(14)));
}

/** Whether a scale is far from linear between two positions. */
export function isUneven(scale, [low, high]) {
  const gap = (high - low) / 6;
  const steps = spaced(low, high - gap, 6).map((at) => scale.value(at + gap) - scale.value(at));
  return Math.max(...steps) >= 2 * Math.min(...steps);
}

/** 0, the powers of ten and their fives and twos, as far as they fit. Round values fill wide gaps. */
function unevenValues(scale, low, high, gap) {
  const taken = [];
  const top = Math.ceil(Math.log10(Math.max(-scale.value(low), scale.value(high))));
  const powers = Array.from(
    { length: Math.min(Math.ceil(high - low) + 3, 400) },
    (_, k) => top - k,
  );
  const stride = Math.ceil(gap / Math.LN10);
  const signed = (digit) =>
    powers
      .filter((power) => power % stride === 0)
      .flatMap((power) => [1, -1].map((sign) => sign * Number(`${digit}e${power}`)));
  for (const value of [0, ...(stride > 1 ? [1] : [1, 5, 2]).flatMap(signed)]) {
    const at = scale.position(value);
    const isClear = taken.every((other) => Math.abs(scale.position(other) - at) >= gap);
    if (at >= low && at <= high && isClear) taken.push(value);
  }
  // A value squeezed into a narrow gap is seldom round. A short axis still needs three ticks.
  const wide = Math.min(3.6 * gap, (high - low + 2 * gap) / 3);
  const filled = (from, to) => {
    if (to - from < wide) return [];
    const value = roundAt(scale, (from + to) / 2, (to - from) / 2 - gap);
    const at = scale.position(value);
    return at > from && at < to ? [...filled(from, at), value, ...filled(at, to)] : [];
  };
  const ends = [low - gap, ...taken.map(scale.position).sort((a, b) => a - b), high + gap];
  return [...taken, ...ends.slice(1).flatMap((to, k) => filled(ends[k], to))].sort((a, b) => a - b);
}

/** About `count` round ticks between two positions: evenly spaced, if the axis is near linear. */
export function ticks(scale, [low, high], count) {
  const inView = (value) => scale.position(value) >= low && scale.position(value) <= high;
  const values = isUneven(scale, [low, high])
    ? unevenValues(scale, low, high, (0.55 * (high - low)) / count)
    : evenValues(scale.value(low), scale.value(high), count);
  const shown = [...new Set(values.filter(inView))];
  return { tickvals: shown.map(scale.position), ticktext: shown.map(tickText) };
}

/** Ticks for one of Plotly's log axes, whose own minor labels read as 2 and 5 in every decade. */
export function logTicks([low, high], count) {
  const decades = high - low;
  let values;
  if (decades < 0.8) {
    values = evenValues(10 ** low, 10 ** high, Math.ceil(1.4 * count));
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
