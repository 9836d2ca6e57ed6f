/* global createElement, createButton, createSelect, downloadCSV, Legend, ZoomableChart, HeatMap */
/* exported InteractiveFigure */
"use strict";

// A figure with more panels shows one at a time.
const MAX_VISIBLE_PANEL_COUNT = 4;
const PRINT_WIDTH = 760; // in pixels; the drawing is then scaled to the paper
const PANEL_GAP = 28; // as in figures.css
const MIN_PANEL_WIDTH = 360;

// InteractiveFigure shows panels with one legend, and buttons to rescale, reset and download them.
class InteractiveFigure {
  constructor(container, name) {
    this.container = container;
    this.name = name;
    this.panels = [];
    this.legend = new Legend();
    this.legend.addEventListener("change", () => this.render());
    this.grid = createElement("div", { className: "panels" });
    this.selector = createElement("div", { className: "controls" });
    this.resetButton = createButton("Reset", "reset", () => this.resetView());
    this.logButton = createButton("Log scale", "log-scale", () => this.toggleLogScale());
    const downloadButton = createButton("CSV", "download", () => this.downloadValues());
    const controls = createElement("div", { className: "controls" }, this.resetButton, this.logButton, downloadButton);
    container
      .querySelector(".drawing")
      .replaceChildren(
        this.selector,
        this.grid,
        createElement("div", { className: "toolbar" }, this.legend.element, controls),
      );
  }

  // panelData is a list of figure.PanelData. Call render afterwards.
  setPanels(panelData, maxColumnCount = 1) {
    this.panels = panelData.map((data) => (data.chart ? new ZoomableChart(data, this.legend) : new HeatMap(data)));
    this.charts = this.panels.filter((panel) => panel instanceof ZoomableChart);
    this.charts.forEach((chart) => chart.addEventListener("change", () => this.updateButtons()));
    this.maxColumnCount = maxColumnCount;
    this.selector.replaceChildren();
    this.selectedPanels = this.panels;
    if (this.panels.length > MAX_VISIBLE_PANEL_COUNT) {
      this.selectedPanels = this.panels.slice(0, 1);
      const hasDistinctTitles = new Set(panelData.map(({ title }) => title)).size === panelData.length;
      const titles = panelData.map(({ title, yLabel }) => (hasDistinctTitles ? title : `${title}; ${yLabel}`));
      this.selector.append(
        createSelect("Panel", [...titles, "All"], (index) => {
          this.selectedPanels = index < this.panels.length ? [this.panels[index]] : this.panels;
          this.render();
        }),
      );
    }
    this.shownPanels = null;
  }

  render(isPrinting = false) {
    const panels = isPrinting ? this.panels : this.selectedPanels;
    if (panels !== this.shownPanels) {
      this.shownPanels = panels;
      this.legend.setSeries(panels.flatMap((panel) => panel.listSeries()));
      this.grid.replaceChildren(...panels.map((panel) => panel.element));
    }
    const width = isPrinting ? PRINT_WIDTH : this.grid.clientWidth;
    if (width === 0) return;
    const columnCount = Math.max(
      1,
      Math.min(this.maxColumnCount, panels.length, 2, Math.floor(width / MIN_PANEL_WIDTH)),
    );
    this.grid.style.setProperty("--column-count", columnCount);
    panels.forEach((panel) => panel.render(Math.floor((width - PANEL_GAP * (columnCount - 1)) / columnCount)));
    this.updateButtons();
  }

  updateButtons() {
    this.resetButton.hidden = this.legend.hiddenNames.size === 0 && !this.charts.some((chart) => chart.zoomRange);
    this.logButton.hidden = !this.charts.some((chart) => this.shownPanels.includes(chart) && chart.supportsLogY());
    this.logButton.ariaPressed = String(this.charts.some((chart) => chart.isLogY));
  }

  resetView() {
    this.charts.forEach((chart) => (chart.zoomRange = null));
    this.legend.setHiddenNames([]);
  }

  toggleLogScale() {
    const isLogY = !this.charts.some((chart) => chart.isLogY);
    this.charts.forEach((chart) => (chart.isLogY = isLogY));
    this.render();
  }

  // The last column has the label of the vertical axis, which distinguishes panels that share a title.
  downloadValues() {
    const records = this.panels.flatMap((panel) =>
      panel.listRecords().map((record) => [panel.data.title, ...record, panel.data.yLabel]),
    );
    const axisNames = new Set(this.charts.map(({ data }) => data.xLabel.toLowerCase()));
    const positionName = axisNames.size === 1 ? [...axisNames][0] : "x";
    const isOverTime = this.panels.every((panel) => panel.data.chart?.xKind === "date");
    const header = ["panel", isOverTime ? "date" : positionName, "series", "value", "low", "high", "measure"];
    downloadCSV(this.name, [header, ...records]);
  }
}
