/* global Panel, createSVGElement, createSVGText, estimateTextWidth, truncateText, createScale, padRange, computeNumberTicks,
   computeDateTicks, findFirstIndex, drawSeries, formatNumber, formatDate, parseDate */
/* exported Chart */
"use strict";

const CHART_MARGIN = { top: 26, right: 12, bottom: 40 };
const MAX_TOOLTIP_LINE_COUNT = 16;

// Chart draws a figure.ChartData. One with pointNames is a scatter plot, whose positions may repeat.
class Chart extends Panel {
  constructor(data, legend) {
    super(data);
    this.chart = data.chart;
    this.legend = legend;
    this.isLogY = this.chart.logY;
    this.zoomRange = null;
    const { x, xKind } = this.chart;
    const steps =
      xKind === "date"
        ? x
            .slice(1)
            .map((day, index) => day - x[index])
            .sort((a, b) => a - b)
        : [];
    // As in package figure, a line breaks where dates are absent for over a month and five usual steps.
    this.maxStep = steps.length ? Math.max(31, 5 * steps[steps.length >> 1]) : Infinity;
    this.isMonthlyOrSlower = steps[steps.length >> 1] >= 28 && steps[0] >= 20;
  }

  // Returns the series and the named levels, for the legend.
  listSeries() {
    const levels = (this.chart.levels ?? []).filter((level) => level.name);
    return [...this.chart.series, ...levels.map(({ name }) => ({ name, style: "benchmark" }))];
  }

  listVisible(items = []) {
    return items.filter((item) => this.legend.isVisible(item.name));
  }

  // Returns the range of the visible values at the indices from start up to end.
  findYRange(start, end) {
    let low = Infinity;
    let high = -Infinity;
    const includeValue = (value) => {
      if (value === null) return;
      low = Math.min(low, value);
      high = Math.max(high, value);
    };
    for (const series of this.listVisible(this.chart.series)) {
      for (const values of [series.y, series.low, series.high]) values?.slice(start, end).forEach(includeValue);
    }
    this.listVisible(this.chart.levels).forEach((level) => includeValue(level.y));
    return low <= high ? [low, high] : [0, 1];
  }

  supportsLogY() {
    return this.findYRange(0, this.chart.x.length)[0] > 0;
  }

  computeXRange(isLogarithmic) {
    const { x, xKind, series, pointNames } = this.chart;
    if (this.zoomRange) return this.zoomRange;
    const hasSlots = series.some(({ style }) => style === "bars") || (xKind === "category" && pointNames);
    if (hasSlots || x.length === 0) return [(x[0] ?? 0) - 0.5, (x.at(-1) ?? 0) + 0.5];
    if (xKind === "date" && x.length === 1) return [x[0] - 1, x[0] + 1];
    return padRange([x[0], x.at(-1)], xKind === "date" ? 0.005 : 0.03, isLogarithmic);
  }

  // Fits the vertical axis to the visible series within the zoom range.
  computeViewport(height) {
    const { x, logX } = this.chart;
    const isLogX = logX && x[0] > 0;
    const xRange = this.computeXRange(isLogX);
    const start = findFirstIndex(x, xRange[0]);
    const end = findFirstIndex(x, xRange[1] + 1e-9 * (xRange[1] - xRange[0]));
    const isLogY = this.isLogY && this.supportsLogY();
    const [low, high] = this.findYRange(start, end);
    let yRange = padRange([low, high], 0.05, isLogY);
    if (!isLogY && this.chart.series.some(({ style }) => style === "bars")) {
      yRange = [low >= 0 ? 0 : yRange[0], Math.max(0, yRange[1])];
    }
    const bottom = height - CHART_MARGIN.bottom;
    const yScale = createScale(yRange, [bottom, CHART_MARGIN.top], isLogY);
    const yTicks = computeNumberTicks(yScale, Math.round(height / 48));
    const left = 12 + Math.max(14, ...yTicks.map((tick) => estimateTextWidth(tick.text)));
    const right = this.width - CHART_MARGIN.right;
    const xScale = createScale(xRange, [left, right], isLogX);
    return { x, start, end, xScale, yScale, yTicks, left, right, bottom, width: right - left, maxStep: this.maxStep };
  }

  formatPosition(index) {
    const { x, xKind, categories } = this.chart;
    if (xKind === "category") return categories[index];
    return xKind === "date"
      ? formatDate(x[index]).slice(0, this.isMonthlyOrSlower ? 7 : 10)
      : formatNumber(x[index], 7);
  }

  computeXTicks({ x, start, end, xScale, width }) {
    if (this.chart.xKind === "date") return computeDateTicks(xScale, width);
    const indexByPosition = new Map(x.slice(start, end).map((value, offset) => [value, start + offset]));
    if (this.chart.xKind === "number" && indexByPosition.size > 10)
      return computeNumberTicks(xScale, Math.round(width / 70));
    const maxTextWidth = Math.max(60, width / indexByPosition.size - 8);
    return [...indexByPosition].map(([value, index]) => ({
      value,
      text: truncateText(this.formatPosition(index), maxTextWidth),
    }));
  }

  // Returns the labels at height y that do not overlap an earlier one. Each tick is {value, text}.
  drawTickLabels(ticks, y) {
    let occupiedUntil = -Infinity;
    return ticks.flatMap(({ value, text }) => {
      const halfWidth = estimateTextWidth(text) / 2;
      const x = Math.min(this.viewport.xScale.toPixel(value), this.width - halfWidth);
      if (x - halfWidth < occupiedUntil) return [];
      occupiedUntil = x + halfWidth + 6;
      return [createSVGText(text, x, y, "middle")];
    });
  }

  drawAxes(height) {
    const { xScale, yScale, yTicks, left, right, bottom } = this.viewport;
    const xTicks = this.computeXTicks(this.viewport);
    const grid = yTicks.map(({ value }) => `M${left} ${yScale.toPixel(value).toFixed(1)}H${right}`);
    const tickMarks = xTicks.map(({ value }) => `M${xScale.toPixel(value).toFixed(1)} ${bottom}v4`);
    const yLabel = this.data.yLabel + (yScale.isLogarithmic ? ", log scale" : "");
    return [
      createSVGElement("path", { class: "grid", d: grid.join("") }),
      createSVGElement("path", { class: "axis", d: `M${left} ${bottom}H${right}${tickMarks.join("")}` }),
      createSVGElement(
        "g",
        { class: "y-ticks" },
        ...yTicks.map(({ value, text }) => createSVGText(text, left - 6, yScale.toPixel(value) + 4, "end")),
      ),
      createSVGElement("g", { class: "x-ticks" }, ...this.drawTickLabels(xTicks, bottom + 17)),
      createSVGText(truncateText(yLabel, this.width), 0, 12, "start"),
      createSVGText(this.chart.xKind === "date" ? "" : this.data.xLabel, (left + right) / 2, height - 4, "middle"),
    ];
  }

  drawReferenceLines() {
    const { xScale, yScale, left, right, bottom } = this.viewport;
    const levels = this.listVisible(this.chart.levels).map(({ name, y }) =>
      createSVGElement("path", {
        class: name ? "level" : "axis",
        d: `M${left} ${yScale.toPixel(y).toFixed(1)}H${right}`,
      }),
    );
    const breaks = (this.chart.breaks ?? [])
      .map(({ date, label }) => ({ value: parseDate(date), text: label }))
      .filter(({ value }) => xScale.low <= value && value <= xScale.high);
    const rules = breaks.map(({ value }) => `M${xScale.toPixel(value).toFixed(1)} ${CHART_MARGIN.top + 14}V${bottom}`);
    return [
      ...levels,
      createSVGElement("path", { class: "break", d: rules.join("") }),
      ...this.drawTickLabels(breaks, CHART_MARGIN.top + 10),
    ];
  }

  draw() {
    const height = Math.round(Math.min(380, Math.max(250, 0.42 * this.width)));
    this.viewport = this.computeViewport(height);
    const { left, width, bottom } = this.viewport;
    const visibleSeries = this.listVisible(this.chart.series);
    const getLayer = (series) =>
      Number(series.style === "actual") + 2 * Number(Boolean(series.isHighlighted)) - Number(series.style === "bars");
    const groups = [...visibleSeries]
      .sort((a, b) => getLayer(a) - getLayer(b))
      .map((series) => drawSeries(series, this.legend.entries.get(series.name), this.viewport, visibleSeries));
    // A nested svg clips its content.
    const clipped = createSVGElement(
      "svg",
      { x: left, width, height: bottom, viewBox: `${left} 0 ${width} ${bottom}` },
      ...groups,
    );
    return { height, shapes: [...this.drawAxes(height), ...this.drawReferenceLines(), clipped] };
  }

  listSeriesAt(index) {
    return this.listVisible(this.chart.series).filter((series) => series.y[index] !== null);
  }

  // Returns the index that is nearest horizontally or, in a scatter plot, in both directions.
  findCursor(pixelX, pixelY) {
    const { x, start, end, xScale, yScale } = this.viewport;
    const verticalWeight = this.chart.pointNames ? 1 : 0;
    let nearestIndex = null;
    let minDistance = Infinity;
    for (const { y } of this.listVisible(this.chart.series)) {
      for (let index = start; index < end; index++) {
        if (y[index] === null) continue;
        const distance =
          (xScale.toPixel(x[index]) - pixelX) ** 2 + verticalWeight * (yScale.toPixel(y[index]) - pixelY) ** 2;
        if (distance < minDistance) {
          nearestIndex = index;
          minDistance = distance;
        }
      }
    }
    return nearestIndex;
  }

  // Returns the cursor after a key, or undefined if the key does not move it.
  moveCursor({ key, shiftKey }) {
    const { start, end } = this.viewport;
    const direction = { ArrowRight: 1, ArrowLeft: -1, Home: 1, End: -1 }[key];
    if (direction === undefined) return undefined;
    let index = direction > 0 ? start : end - 1;
    if (key.startsWith("Arrow") && this.cursor !== null) {
      index = Math.max(start, Math.min(end - 1, this.cursor + direction * (shiftKey ? 10 : 1)));
    }
    for (; start <= index && index < end; index += direction) {
      if (this.listSeriesAt(index).length > 0) return index;
    }
    return this.cursor;
  }

  // A whisker is one sd long.
  formatValue({ y, high, hasWhiskers }, index) {
    const sd = hasWhiskers ? (high?.[index] ?? y[index]) - y[index] : 0;
    return formatNumber(y[index]) + (sd > 0 ? ` ± ${formatNumber(sd, 2)}` : "");
  }

  describeCursor() {
    const index = this.cursor;
    const { xScale, yScale, bottom } = this.viewport;
    const x = xScale.toPixel(this.chart.x[index]);
    const seriesList = this.listSeriesAt(index).sort((a, b) => b.y[index] - a.y[index]);
    const lines = seriesList
      .slice(0, MAX_TOOLTIP_LINE_COUNT)
      .map((series) => [
        [this.legend.createSwatch(series.name), series.name || this.data.yLabel],
        this.formatValue(series, index),
      ]);
    if (seriesList.length > lines.length) lines.push([[`and ${seriesList.length - lines.length} more`], ""]);
    for (const { name, y } of this.listVisible(this.chart.levels)) {
      if (name) lines.push([[this.legend.createSwatch(name), name], formatNumber(y)]);
    }
    const dots = seriesList.map((series) =>
      createSVGElement("circle", {
        cx: x,
        cy: yScale.toPixel(series.y[index]),
        r: 4.5,
        fill: this.legend.entries.get(series.name).color,
      }),
    );
    const position =
      this.chart.xKind === "date" ? this.formatPosition(index) : `${this.data.xLabel} ${this.formatPosition(index)}`;
    const rule = createSVGElement("path", { class: "axis", d: `M${x} ${CHART_MARGIN.top}V${bottom}` });
    return { x, title: this.chart.pointNames?.[index] ?? position, lines, shapes: [rule, ...dots] };
  }

  // Returns a record for each value of every series, hidden or not: position, series, value, low and high.
  listRecords() {
    const { x, xKind, categories, series: seriesList, levels = [], pointNames } = this.chart;
    const getPosition = (index) => categories?.[index] ?? (xKind === "date" ? formatDate(x[index]) : x[index]);
    const records = seriesList.flatMap(({ name, y, low, high }) =>
      y.flatMap((value, index) =>
        value === null ? [] : [[getPosition(index), pointNames?.[index] ?? name, value, low?.[index], high?.[index]]],
      ),
    );
    return [...records, ...levels.filter(({ name }) => name).map(({ name, y }) => [null, name, y, null, null])];
  }
}
