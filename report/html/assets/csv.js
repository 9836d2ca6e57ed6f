/* global createElement */
/* exported downloadCSV */
"use strict";

// As in package table, an apostrophe precedes text that a spreadsheet would run as a formula.
function escapeFormula(text) {
  const isFormula = /^ *[=+\-@\t\r\n]/.test(text) && !/^ *[-+](\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$/.test(text);
  return isFormula ? `'${text}` : text;
}

function formatCSVField(value) {
  if (typeof value !== "string") return String(value ?? "");
  const text = escapeFormula(value);
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

// Saves rows of strings, numbers and nulls as NAME.csv.
function downloadCSV(name, rows) {
  const text = rows.map((row) => `${row.map(formatCSVField).join(",")}\n`).join("");
  const url = URL.createObjectURL(new Blob([text], { type: "text/csv;charset=utf-8" }));
  createElement("a", { href: url, download: `${name}.csv` }).click();
  const revokeDelay = 60000; // in milliseconds; the download reads the URL asynchronously
  setTimeout(() => URL.revokeObjectURL(url), revokeDelay);
}
