/* global createElement, createSVGElement, createButton */
/* exported Legend, SERIES_COLORS, setPreferredColors */
"use strict";

// Okabe and Ito's colors without their yellow, then four of Paul Tol's.
const SERIES_COLORS = [
  "#0072b2",
  "#d55e00",
  "#009e73",
  "#cc79a7",
  "#e69f00",
  "#56b4e9",
  "#332288",
  "#999933",
  "#882255",
  "#44aa99",
];
const DASH_PATTERNS = [undefined, "7 3", "2 3", "9 3 2 3"];
const preferredColorIndices = new Map();

// Gives each name the same color in every figure.
function setPreferredColors(names) {
  names.forEach((name, index) => preferredColorIndices.set(name, index));
}

// Legend holds the appearance and the visibility of a figure's series, by name.
// It dispatches "change" when their visibility changes.
class Legend extends EventTarget {
  constructor() {
    super();
    this.element = createElement("div", { className: "legend" });
    this.entries = new Map();
    this.hiddenNames = new Set();
  }

  setSeries(seriesList) {
    this.entries.clear();
    const usedIndices = new Set(seriesList.map((series) => preferredColorIndices.get(series.name)));
    const allocateColorIndex = () => {
      let index = 0;
      while (usedIndices.has(index)) index++;
      usedIndices.add(index);
      return index;
    };
    for (const series of seriesList) {
      if (!this.entries.has(series.name)) this.entries.set(series.name, this.createEntry(series, allocateColorIndex));
    }
    this.hiddenNames = new Set([...this.hiddenNames].filter((name) => this.entries.has(name)));
    this.element.replaceChildren(
      ...[...this.entries.values()].filter((entry) => entry.name).map((entry) => this.createEntryButton(entry)),
    );
    this.updateButtons();
  }

  createEntry(series, allocateColorIndex) {
    const { name, style, isHighlighted } = series;
    if (style === "actual") return { name, color: "#16202a", width: 2 };
    if (style === "benchmark") return { name, color: "#6b7480", width: 1.4, dashes: DASH_PATTERNS[1], isHighlighted };
    const parent = this.entries.get(series.parentName);
    if (parent) return { name, color: parent.color, width: 1.4, dashes: DASH_PATTERNS[2] };
    const index = preferredColorIndices.get(name) ?? allocateColorIndex();
    const cycle = series.color ? 0 : Math.floor(index / SERIES_COLORS.length) + Number(style === "dashed");
    return {
      name,
      isHighlighted,
      color: series.color ?? SERIES_COLORS[index % SERIES_COLORS.length],
      dashes: DASH_PATTERNS[cycle % DASH_PATTERNS.length],
      width: style === "bars" || style === "points" ? 8 : 1.4,
    };
  }

  createSwatch(name) {
    const { color, dashes, width, isHighlighted } = this.entries.get(name);
    const line = createSVGElement("path", {
      d: "M0 5H20",
      stroke: color,
      "stroke-width": width + (isHighlighted ? 2 : 0.6),
      "stroke-dasharray": dashes,
    });
    return createSVGElement("svg", { class: "swatch", viewBox: "0 0 20 10", "aria-hidden": true }, line);
  }

  createEntryButton(entry) {
    const { name } = entry;
    entry.button = createButton(name, entry.isHighlighted ? "best" : "", (event) =>
      event.shiftKey ? this.isolateSeries(name) : this.toggleSeries(name),
    );
    entry.button.title = "Click to hide or show. Double-click or Shift-click to show alone.";
    entry.button.prepend(this.createSwatch(name));
    entry.button.addEventListener("dblclick", () => this.isolateSeries(name));
    return entry.button;
  }

  isVisible(name) {
    return !this.hiddenNames.has(name);
  }

  toggleSeries(name) {
    this.setHiddenNames([...this.entries.keys()].filter((other) => (other === name) === this.isVisible(other)));
  }

  // Shows only the named series or, if it is already alone, all of them.
  isolateSeries(name) {
    const others = [...this.entries.keys()].filter((other) => other !== name);
    const isAlone = this.isVisible(name) && !others.some((other) => this.isVisible(other));
    this.setHiddenNames(isAlone ? [] : others);
  }

  setHiddenNames(names) {
    this.hiddenNames = new Set(names);
    this.updateButtons();
    this.dispatchEvent(new Event("change"));
  }

  updateButtons() {
    for (const { name, button } of this.entries.values()) {
      if (button) button.ariaPressed = String(this.isVisible(name));
    }
  }
}
