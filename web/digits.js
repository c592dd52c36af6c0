// Writes numbers with only the digits that mean something.

/** An estimate is within two standard errors 19 times in 20. */
const ERRORS_IN_A_MARGIN = 2;

/** The decimal places down to a margin's first digit. @param {number} margin @param {number} most */
const placesOf = (margin, most) => Math.min(most, Math.max(0, -Math.floor(Math.log10(margin))));

/**
 * A number that is not negative. Only 0 itself is written as 0.
 * @param {number} number @param {number} error Its standard error, if it was simulated.
 */
export function amount(number, error = 0, mostPlaces = 2) {
  const places = placesOf(ERRORS_IN_A_MARGIN * error, mostPlaces);
  const text = number.toFixed(places);
  if (Number(text) > 0) return text;
  if (number <= 0 && error === 0) return "0";
  return `under ${(10 ** -places).toFixed(places)}`;
}

/** Only a certainty is written as 100%. @param {number} chance @param {number} error */
export function percent(chance, error = 0) {
  const text = amount(100 * chance, 100 * error, 1);
  // The server's exact figures are right to 1e-9.
  return Number(text) === 100 && chance < 1 - 1e-9 ? "almost 100%" : `${text}%`;
}

/** A difference with its sign, unless that is in doubt. @param {number} change @param {number} error */
export function difference(change, error = 0) {
  const size = Math.abs(change);
  const margin = ERRORS_IN_A_MARGIN * error;
  if (error > 0 && size <= margin) return "too small to tell";
  const places = placesOf(margin, 2);
  if (Number(size.toFixed(places)) === 0) return "about 0";
  const signed = `${change > 0 ? "+" : "-"}${size.toFixed(places)}`;
  if (error === 0) return signed;
  return `${signed} ± ${(Math.ceil(margin * 10 ** places) / 10 ** places).toFixed(places)}`;
}
