// Measurements are kept as text with their units, as in the log. Search takes them as plain numbers.

const SECOND = 1e9;
/** In nanoseconds. @type {Map<string, number>} */
const TIMES = new Map(
  Object.entries({
    ns: 1,
    us: 1e3,
    "\u00b5s": 1e3,
    "\u03bcs": 1e3,
    ms: 1e6,
    s: SECOND,
    m: 60 * SECOND,
    min: 60 * SECOND,
    h: 3600 * SECOND,
    d: 86_400 * SECOND,
  }),
);
/** Fewer digits than a double holds, so that 1.1s is exactly 1100ms, and not past that limit. */
const CONVERTED_DIGITS = 15;

/** What a unit measures, and how many nanoseconds or bytes it is. @param {string} unit */
function worthOf(unit) {
  const nanoseconds = TIMES.get(unit);
  if (nanoseconds) return { measure: "time", worth: nanoseconds };
  if (unit === "B") return { measure: "size", worth: 1 };
  const size = /^([KMGTPkmgtp])(i?)B?$/.exec(unit);
  if (!size) return undefined;
  const power = 1 + "KMGTP".indexOf(size[1].toUpperCase());
  return { measure: "size", worth: (size[2] ? 1024 : 1000) ** power };
}

/** Whether it is a unit of size or time, as the command line knows them. @param {string} unit */
export const isUnit = (unit) => worthOf(unit) !== undefined;

/** Splits "1.5", "1.5ms" or "1.5 ms". Nothing if the text is none of those. @param {string} text */
export function quantity(text) {
  const parts = /^([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*(\p{L}*)$/u.exec(text.trim());
  if (!parts) return undefined;
  const [, digits, unit] = parts;
  if (!Number.isFinite(Number(digits)) || (unit && !isUnit(unit))) return undefined;
  // Two letters look like "micro", and a log's limit may have only this one.
  return { digits, unit: unit.replace("\u03bc", "\u00b5") };
}

/** Nothing if the units measure different things. @param {number} number @param {string} from @param {string} to */
export function converted(number, from, to) {
  if (from === to) return number;
  const source = worthOf(from);
  const target = worthOf(to);
  if (!source || source.measure !== target?.measure) return undefined;
  return Number(((number * source.worth) / target.worth).toPrecision(CONVERTED_DIGITS));
}
