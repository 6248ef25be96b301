// Numbers as the pages show them.

const PERCENT = new Intl.NumberFormat("en", { style: "percent", maximumFractionDigits: 1 });
const THREE_DIGITS = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const BYTE_UNITS = ["B", "KB", "MB", "GB", "TB"];

/** @param {number} share */
export const formatPercent = (share) => PERCENT.format(share);

/** @param {number} value */
const formatNumber = (value) => THREE_DIGITS.format(value);

/** @param {number} milliseconds */
export function formatTime(milliseconds) {
  if (milliseconds >= 1000) return `${formatNumber(milliseconds / 1000)} s`;
  return `${formatNumber(Number(milliseconds.toFixed(3)))} ms`;
}

/** @param {number} bytes */
export function formatBytes(bytes) {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), BYTE_UNITS.length - 1);
  return `${formatNumber(bytes / 1000 ** power)} ${BYTE_UNITS[power]}`;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export const formatCount = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
