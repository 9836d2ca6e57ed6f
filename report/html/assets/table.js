/* global createElement, createButton, downloadCSV, compileFilter, FilterError, formatCount */
/* exported DataTable, compareValues */
"use strict";

const INITIAL_ROW_COUNT = 15;
// More rows than this at once would delay the filter.
const ROWS_PER_PAGE = 250;
// A shorter table has a filter only if its rows are configurations.
const MIN_FILTERED_ROW_COUNT = 11;
const RUN_KEYS = ["run", "seed", "status", "tag"];
const collator = new Intl.Collator("en", { numeric: true });

// Orders numbers before text, and nulls last in both directions.
function compareValues(a, b, direction) {
  const getTier = (value) => (value === null ? 2 : Number(typeof value !== "number"));
  if (getTier(a) !== getTier(b) || a === null) return getTier(a) - getTier(b);
  return direction * (typeof a === "number" ? a - b : collator.compare(a, b));
}

// Describes a table's rows to compileFilter. Its keys are the columns, and those of the rows' configurations.
function createFilterSchema({ columns, rows }) {
  const columnIndices = new Map(columns.map((name, index) => [name.toLowerCase(), index]));
  const keys = new Set(columnIndices.keys());
  for (const row of rows) {
    for (const key in row.keys) keys.add(key);
  }
  if (rows.some((row) => row.runs)) RUN_KEYS.forEach((key) => keys.add(key));
  return {
    keys: [...keys],
    listRuns: (row) => row.runs ?? [{}],
    getSearchText: (row) => (row.searchText ??= [...row.texts, row.keys?.model].join("\n").toLowerCase()),
    getValue(row, run, key) {
      if (row.runs && RUN_KEYS.includes(key)) return run[key] ?? null;
      if (row.keys && Object.hasOwn(row.keys, key)) return row.keys[key];
      return row.values[columnIndices.get(key)] ?? null;
    },
  };
}

// DataTable replaces the rows of a static table with rows that can be sorted, filtered and downloaded.
// It dispatches "filter" when matchingRows changes.
class DataTable extends EventTarget {
  constructor(container, data) {
    super();
    this.container = container;
    this.data = data;
    this.schema = createFilterSchema(data);
    this.sortedRows = data.rows;
    this.matchingRows = data.rows;
    this.predicate = () => true;
    this.initialRowLimit =
      data.rows.length > 2 * INITIAL_ROW_COUNT && !data.showsAllRows ? INITIAL_ROW_COUNT : ROWS_PER_PAGE;
    this.rowLimit = this.initialRowLimit;
    this.decorateRow = () => {};
    this.body = container.querySelector("tbody");
    this.headers = [...container.querySelectorAll("thead th")];
    this.headers.forEach((header, column) =>
      header.replaceChildren(createButton(header.textContent, "sort", () => this.sortRows(column))),
    );
    this.addControls();
  }

  addControls() {
    this.status = createElement("output");
    this.moreButton = createButton("", "more", () => this.toggleRows());
    const controls = createElement("div", { className: "controls" });
    if (this.data.rows.length >= (this.data.rows[0].runs ? 2 : MIN_FILTERED_ROW_COUNT)) {
      const input = createElement("input", {
        type: "search",
        placeholder: `Filter: a word, or ${this.suggestCondition()}`,
        ariaLabel: "Filter rows",
        autocapitalize: "none",
        spellcheck: false,
      });
      input.addEventListener("input", () => this.applyFilter(input));
      controls.append(input, this.status);
      this.container.querySelector(".scroll").before(controls);
    }
    const footer = createElement(
      "div",
      { className: "controls" },
      this.moreButton,
      createButton("CSV", "download", () => this.downloadRows()),
    );
    this.container.querySelector(".scroll").after(footer);
  }

  suggestCondition() {
    const { columns, rows } = this.data;
    const column = rows[0].values.findIndex(
      (value, index) => index > 0 && typeof value === "number" && /^\w+$/.test(columns[index]),
    );
    return column < 0 ? "key=value" : `${columns[column]}<=${Number(rows[0].values[column].toPrecision(2))}`;
  }

  applyFilter(input) {
    let message = "";
    try {
      this.predicate = compileFilter(input.value, this.schema);
    } catch (error) {
      if (!(error instanceof FilterError)) throw error;
      this.predicate = () => false;
      message = error.message;
    }
    input.ariaInvalid = String(message !== "");
    this.errorMessage = message;
    this.matchingRows = this.sortedRows.filter(this.predicate);
    this.renderRows();
    this.dispatchEvent(new Event("filter"));
  }

  sortRows(column) {
    const direction = this.headers[column].ariaSort === "ascending" ? -1 : 1;
    this.headers.forEach((header) => header.removeAttribute("aria-sort"));
    this.headers[column].ariaSort = direction > 0 ? "ascending" : "descending";
    this.sortedRows = [...this.sortedRows].sort((a, b) => compareValues(a.values[column], b.values[column], direction));
    this.matchingRows = this.sortedRows.filter(this.predicate);
    this.renderRows();
  }

  toggleRows() {
    this.rowLimit = this.rowLimit < this.matchingRows.length ? this.rowLimit + ROWS_PER_PAGE : this.initialRowLimit;
    this.renderRows();
  }

  // The CSV has the matching rows in their current order, in full precision.
  downloadRows() {
    const records = this.data.records ?? [this.data.columns, ...this.matchingRows.map((row) => row.values)];
    downloadCSV(this.data.name, records);
  }

  createRow(row) {
    const element = createElement("tr", { className: row.isBest ? "best" : "" });
    row.texts.forEach((text, column) => {
      const cell = createElement(
        "td",
        { className: `${this.headers[column].className} ${row.classes?.[column] ?? ""}` },
        text,
      );
      element.append(cell);
    });
    this.decorateRow(element, row);
    return element;
  }

  // Renders the first rowLimit matching rows or, for printing, all of them.
  renderRows(isPrinting = false) {
    const matchCount = this.matchingRows.length;
    const shownRows = isPrinting ? this.matchingRows : this.matchingRows.slice(0, this.rowLimit);
    const fragment = document.createDocumentFragment();
    for (const row of shownRows) fragment.append(this.createRow(row));
    this.body.replaceChildren(fragment);
    const total = formatCount(this.data.rows.length, "row");
    this.status.value =
      this.errorMessage || (matchCount < this.data.rows.length ? `${matchCount} of ${total} match` : total);
    const hiddenCount = matchCount - shownRows.length;
    this.moreButton.hidden = matchCount <= this.initialRowLimit;
    this.moreButton.textContent = hiddenCount > ROWS_PER_PAGE ? `Show ${ROWS_PER_PAGE} more` : `Show all ${matchCount}`;
    if (hiddenCount === 0) this.moreButton.textContent = "Show fewer";
    if (!isPrinting) this.updateStickyOffset();
  }

  // The second sticky column starts where the first ends.
  updateStickyOffset() {
    if (this.headers[1]?.classList.contains("sticky")) {
      this.container.style.setProperty("--first-column-width", `${this.headers[0].getBoundingClientRect().width}px`);
    }
  }

  render(isPrinting) {
    this.renderRows(isPrinting);
  }
}
