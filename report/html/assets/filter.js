// The filter of a table. Its conditions have the grammar and the meaning of
// domain.ParseFilter; a test runs both on the same cases.
/* exported FilterError, compileFilter */
"use strict";

class FilterError extends Error {}

const ITEM_PATTERN = String.raw`(?:"[^"]*"|'[^']*'|[^\s,]+)`;
const VALUES_PATTERN = String.raw`\[[^\]]*\]?|${ITEM_PATTERN}(?:\s*,\s*${ITEM_PATTERN}?)*`;
// A term is KEY OPERATOR VALUES, or a word. VALUES is absent while the user is still typing.
const TERM_PATTERN = new RegExp(
  String.raw`([^\s!<>="']+)\s*(!=|<=|>=|==?|<|>)\s*(${VALUES_PATTERN})?|"([^"]*)"|(\S+)`,
  "g",
);
// These match what a condition has around it when it is pasted from a shell.
const FLAG_PATTERN = /(?<!\S)--where(?:=|(?!\S))/g;
const QUOTED_CONDITION_PATTERN = /(?<!\S)(?<![=<>,]\s*)(["'])(\s*\w+\s*(?:!=|[<>=]).*?)\1(?!\S)/g;

function parseNumber(text) {
  return /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(text) ? Number(text) : NaN;
}

// Parses a value, or a range such as 1..8. low and high are NaN for a word.
function parseValueRange(item) {
  const text = item.replace(/^["' ]+|["' ]+$/g, "");
  const bounds = text.split("..").map(parseNumber);
  if (bounds.length === 2 && !bounds.some(Number.isNaN)) return { text, low: bounds[0], high: bounds[1] };
  return { text, low: parseNumber(text), high: parseNumber(text) };
}

function parseCondition(key, operator, valuesText) {
  const ranges = valuesText
    .replace(/^[[ ]+|[\] ]+$/g, "")
    .split(",")
    .map(parseValueRange);
  const condition = { key, operator: operator === "==" ? "=" : operator, ranges };
  condition.isInequality = condition.operator !== "=" && condition.operator !== "!=";
  if (condition.isInequality && (ranges.length > 1 || ranges[0].low !== ranges[0].high)) {
    throw new FilterError(`In “${key}${operator}${valuesText}”, ${operator} needs one number.`);
  }
  return condition;
}

function isInRange(key, value, range) {
  if (key === "run") return range.text !== "" && value.startsWith(range.text.toLowerCase());
  if (typeof value === "number") return range.low <= value && value <= range.high;
  if (key === "dataset" || key === "tag") return value === range.text;
  return value.toLowerCase() === range.text.toLowerCase();
}

function matchesInequality({ operator, ranges }, value) {
  if (typeof value !== "number") return false;
  if (value === ranges[0].low) return operator.endsWith("=");
  return operator.startsWith(value < ranges[0].low ? "<" : ">");
}

// value is a number, a string, an array of tags, or null if the row lacks the key, which meets only !=.
function matchesCondition(condition, value) {
  if (condition.isInequality) return matchesInequality(condition, value);
  const values = Array.isArray(value) ? value : [value];
  const isListed = values.some(
    (item) => item !== null && condition.ranges.some((range) => isInRange(condition.key, item, range)),
  );
  return isListed === (condition.operator === "=");
}

// Returns a predicate on a table's rows, or throws a FilterError.
// schema has the valid keys, getValue(row, run, key), listRuns(row) and getSearchText(row).
// A row matches if it holds every word, and one of its runs meets every condition.
function compileFilter(text, schema) {
  const conditions = [];
  const words = [];
  const terms = text.replace(FLAG_PATTERN, " ").replace(QUOTED_CONDITION_PATTERN, "$2");
  for (const [, keyText, operator, valuesText, phrase, word] of terms.matchAll(TERM_PATTERN)) {
    if (keyText === undefined) {
      words.push((phrase ?? word).toLowerCase());
      continue;
    }
    const key = keyText.toLowerCase();
    if (!schema.keys.includes(key))
      throw new FilterError(`There is no key “${keyText}”. The keys are ${schema.keys.join(", ")}.`);
    if (valuesText !== undefined) conditions.push(parseCondition(key, operator, valuesText));
  }
  const matchesRun = (row, run) =>
    conditions.every((condition) => matchesCondition(condition, schema.getValue(row, run, condition.key)));
  return (row) =>
    words.every((word) => schema.getSearchText(row).includes(word)) &&
    schema.listRuns(row).some((run) => matchesRun(row, run));
}
