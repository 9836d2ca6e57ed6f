/* global createElement, createButton, createSelect, InteractiveFigure, compareValues, SERIES_COLORS */
/* exported Explorer */
"use strict";

// Reports whether ascending values, such as learning rates, suit a logarithmic axis, by the rule of package plots.
function suitsLogAxis(values) {
  return values[0] > 0 && values[values.length >> 1] - values[0] < (values.at(-1) - values[0]) / 5;
}

// Explorer overlays the series of the configurations that are selected in a ranking,
// and draws the error of the rows that pass its filter against a param.
class Explorer {
  constructor(container, data, table) {
    this.container = container;
    this.data = data;
    this.table = table;
    this.configurations = new Map(table.data.rows.map((row, index) => [row, data.configurations[index]]));
    this.selectedRows = new Set(data.selectedIndices.map((index) => table.data.rows[index]));
    this.figures = Object.fromEntries(
      [...container.querySelectorAll("figure")].map((element) => [
        element.dataset.name,
        new InteractiveFigure(element, element.dataset.name),
      ]),
    );
    table.decorateRow = (element, row) => this.addCheckbox(element, row);
    table.container.querySelector(".more").after(createButton("Clear selection", "clear", () => this.setSelection([])));
    this.updateOverlays();
    if (this.figures.sweep) this.addSweepControls();
  }

  // A configuration is named by its rank, its label and the params that vary among that label's configurations.
  describeRow(row) {
    return `#${row.values[0]} ${row.name}`;
  }

  addCheckbox(element, row) {
    if (!this.figures.forecasts && !this.figures.losses) return;
    const checkbox = createElement("input", {
      type: "checkbox",
      checked: this.selectedRows.has(row),
      disabled: !this.configurations.get(row),
      ariaLabel: `Overlay ${this.describeRow(row)}`,
    });
    checkbox.addEventListener("change", () => this.toggleRow(row));
    element.cells[0].replaceChildren(createElement("label", {}, checkbox, row.texts[0]));
  }

  toggleRow(row) {
    if (!this.selectedRows.delete(row) && this.configurations.get(row)) this.selectedRows.add(row);
    this.updateOverlays();
    this.renderOverlays();
  }

  setSelection(rows) {
    this.selectedRows = new Set(rows);
    this.updateOverlays();
    this.renderOverlays();
    this.table.renderRows();
  }

  updateOverlays() {
    const selection = [...this.selectedRows].map((row, index) => ({
      appearance: {
        name: this.describeRow(row),
        isHighlighted: row.isBest,
        color: SERIES_COLORS[index % SERIES_COLORS.length],
      },
      ...this.configurations.get(row),
    }));
    this.figures.forecasts?.setPanels([this.createForecastPanel(selection)]);
    this.figures.losses?.setPanels([this.createLossPanel(selection)]);
  }

  createForecastPanel(selection) {
    const panel = this.data.targetPanel;
    const series = selection
      .filter(({ forecasts }) => forecasts)
      .map(({ appearance, forecasts }) => ({ ...appearance, y: forecasts }));
    return { ...panel, chart: { ...panel.chart, series: [...panel.chart.series, ...series] } };
  }

  createLossPanel(selection) {
    const series = selection
      .flatMap(({ appearance, losses, holdoutLosses }) => [
        { ...appearance, y: losses },
        { name: `${appearance.name} (holdout)`, parentName: appearance.name, y: holdoutLosses },
      ])
      .filter(({ y }) => y);
    const x = Array.from({ length: Math.max(0, ...series.map(({ y }) => y.length)) }, (_, index) => index + 1);
    for (const item of series) item.y = x.map((_, index) => item.y[index] ?? null);
    const title = series.length > 0 ? "" : "No selected configuration has a loss curve.";
    return { title, xLabel: "Epoch", yLabel: "Loss", chart: { xKind: "number", x, logY: true, series } };
  }

  addSweepControls() {
    const { sweepKeys, errorColumns } = this.data;
    this.sweepKey = sweepKeys[0];
    this.errorColumn = errorColumns[0];
    const refreshSweep = () => {
      this.updateSweep();
      this.figures.sweep.render();
    };
    this.figures.sweep.selector.before(
      createElement(
        "div",
        { className: "controls" },
        createSelect(
          "Error",
          errorColumns.map(({ title }) => title),
          (index) => {
            this.errorColumn = errorColumns[index];
            refreshSweep();
          },
        ),
        createSelect("against", sweepKeys, (index) => {
          this.sweepKey = sweepKeys[index];
          refreshSweep();
        }),
      ),
    );
    this.table.addEventListener("filter", refreshSweep);
    this.updateSweep();
  }

  // Returns a point for each matching row that has the sweep's key and error, in order of the key.
  listSweepPoints() {
    const column = this.table.data.columns.indexOf(this.errorColumn.name);
    return this.table.matchingRows
      .map((row) => ({ row, position: row.keys[this.sweepKey] ?? null, error: row.values[column] }))
      .filter(({ position, error }) => position !== null && error !== null)
      .sort((a, b) => (a.position === b.position ? a.error - b.error : compareValues(a.position, b.position, 1)));
  }

  updateSweep() {
    const points = this.listSweepPoints();
    const positions = [...new Set(points.map(({ position }) => position))];
    const isNumeric = positions.every((position) => typeof position === "number");
    const indexByPosition = new Map(positions.map((position, index) => [position, index]));
    const labels = [...new Set(points.map(({ row }) => row.keys.label))].sort();
    const chart = {
      xKind: isNumeric ? "number" : "category",
      x: points.map(({ position }) => (isNumeric ? position : indexByPosition.get(position))),
      categories: isNumeric ? undefined : points.map(({ position }) => String(position)),
      logX: isNumeric && suitsLogAxis(positions),
      pointNames: points.map(({ row }) => this.describeRow(row)),
      series: labels.map((name) => ({
        name,
        style: "points",
        y: points.map(({ row, error }) => (row.keys.label === name ? error : null)),
      })),
    };
    const title = points.length > 0 ? "" : `No matching configuration has ${this.sweepKey}.`;
    this.figures.sweep.setPanels([{ title, xLabel: this.sweepKey, yLabel: this.errorColumn.title, chart }]);
    const [panel] = this.figures.sweep.panels;
    panel.addEventListener("pick", () => {
      this.toggleRow(points[panel.cursor].row);
      this.table.renderRows();
    });
  }

  renderOverlays(isPrinting) {
    this.figures.forecasts?.render(isPrinting);
    this.figures.losses?.render(isPrinting);
  }

  render(isPrinting) {
    this.renderOverlays(isPrinting);
    this.figures.sweep?.render(isPrinting);
  }
}
