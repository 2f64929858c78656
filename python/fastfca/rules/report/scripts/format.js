// Formatting numbers, and normalizing text for the search.

// From this magnitude on, three significant digits would round the integer part.
const INTEGER_FORMAT_THRESHOLD = 100;
// Below this magnitude, the leading zeros are too many to count.
const EXPONENT_FORMAT_THRESHOLD = 1e-4;

const formatInteger = new Intl.NumberFormat("en", { maximumFractionDigits: 0 }).format;
const formatThreeDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 }).format;
const formatTwoDecimals = new Intl.NumberFormat("en", { minimumFractionDigits: 2, maximumFractionDigits: 2 }).format;

/** Format the value of a measure. An undefined measure is null, and yields an empty string. */
function formatNumber(value) {
  if (value === null) {
    return "";
  }
  const magnitude = Math.abs(value);
  if (magnitude >= INTEGER_FORMAT_THRESHOLD) {
    return formatInteger(value);
  }
  if (magnitude > 0 && magnitude < EXPONENT_FORMAT_THRESHOLD) {
    return value.toExponential(1);
  }
  return formatThreeDigits(value);
}

function formatPercent(fraction) {
  if (fraction === null) {
    return "";
  }
  return `${formatThreeDigits(100 * fraction)}%`;
}

function formatRatio(value) {
  if (value === null) {
    return "";
  }
  return `${formatNumber(value)}×`;
}

function formatMoney(value) {
  if (value === null) {
    return "";
  }
  if (Math.abs(value) >= INTEGER_FORMAT_THRESHOLD) {
    return formatInteger(value);
  }
  return formatTwoDecimals(value);
}

/** Return "1 rule" or "2,000 rules". */
function formatCount(count, noun) {
  if (count === 1) {
    return `1 ${noun}`;
  }
  return `${formatInteger(count)} ${noun}s`;
}

/** Return `text` in lower case and without diacritics. */
function normalizeText(text) {
  return text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
}
