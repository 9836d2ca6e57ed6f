/* exported MILLISECONDS_PER_DAY, formatNumber, formatDate, parseDate, formatCount */
"use strict";

const MILLISECONDS_PER_DAY = 86400000;

// Formats a value with up to significantDigits digits and a true minus sign. Null is a dash.
function formatNumber(value, significantDigits = 4) {
  if (value === null) return "–";
  const magnitude = Math.abs(value);
  let text = String(Number(value.toPrecision(significantDigits)));
  if (magnitude >= 1e7 || (magnitude > 0 && magnitude < 1e-4)) text = Number(text).toExponential().replace("e+", "e");
  else if (magnitude >= 10 ** significantDigits) text = value.toFixed(0);
  return text.replaceAll("-", "−");
}

// Formats days since 1970-01-01 as YYYY-MM-DD.
function formatDate(days) {
  return new Date(days * MILLISECONDS_PER_DAY).toISOString().slice(0, 10);
}

// The inverse of formatDate.
function parseDate(text) {
  return Date.parse(text) / MILLISECONDS_PER_DAY;
}

function formatCount(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
