// The shapes of a chart's series. A viewport has the chart's positions x, the scales xScale and
// yScale, the index range from start up to end, and maxStep, the longest distance that a line bridges.
/* global createSVGElement */
/* exported drawSeries */
"use strict";

function formatPoint([x, y]) {
  return `${x.toFixed(1)} ${y.toFixed(1)}`;
}

// Returns the runs of indices at which values is defined, split where a step exceeds maxStep.
// They extend one point beyond each end of the viewport, so that a line reaches its edges.
function splitAtGaps(values, { x, start, end, maxStep }) {
  const runs = [];
  let previousIndex = -1;
  for (let index = Math.max(0, start - 1); index < Math.min(x.length, end + 1); index++) {
    if (values[index] === null) continue;
    if (previousIndex < 0 || x[index] - x[previousIndex] > maxStep) runs.push([]);
    runs.at(-1).push(index);
    previousIndex = index;
  }
  return runs;
}

// Returns the pixels of a run. Of each pixel column it keeps the lowest and the highest point, in order.
function projectRun(values, indices, { x, xScale, yScale }) {
  const points = [];
  for (let first = 0, next = 0; first < indices.length; first = next) {
    const columnEnd = xScale.toValue(Math.floor(xScale.toPixel(x[indices[first]])) + 1);
    let lowest = indices[first];
    let highest = lowest;
    for (next = first + 1; next < indices.length && x[indices[next]] < columnEnd; next++) {
      if (values[indices[next]] < values[lowest]) lowest = indices[next];
      if (values[indices[next]] > values[highest]) highest = indices[next];
    }
    for (const index of new Set([Math.min(lowest, highest), Math.max(lowest, highest)])) {
      points.push([xScale.toPixel(x[index]), yScale.toPixel(values[index])]);
    }
  }
  return points;
}

function listDefinedIndices(values, { start, end }) {
  const indices = [];
  for (let index = start; index < end; index++) {
    if (values[index] !== null) indices.push(index);
  }
  return indices;
}

function drawBand(series, entry, viewport) {
  const outlines = splitAtGaps(series.low, viewport).map((run) => {
    const points = [...projectRun(series.low, run, viewport), ...projectRun(series.high, run, viewport).reverse()];
    return `M${points.map(formatPoint).join("L")}Z`;
  });
  return createSVGElement("path", { d: outlines.join(""), fill: entry.color, "fill-opacity": 0.14 });
}

function drawWhiskers(series, color, viewport, offset) {
  const segments = listDefinedIndices(series.low, viewport).map((index) => {
    const x = viewport.xScale.toPixel(viewport.x[index]) + offset;
    const [low, high] = [series.low[index], series.high[index]].map(viewport.yScale.toPixel);
    return Number.isFinite(low + high)
      ? `M${formatPoint([x, low])}V${high.toFixed(1)}M${formatPoint([x - 3, low])}h6M${formatPoint([x - 3, high])}h6`
      : "";
  });
  return createSVGElement("path", { d: segments.join(""), stroke: color, fill: "none" });
}

// Points that fall on one pixel are drawn once, which bounds the cost of a large sweep.
function drawPoints(series, entry, viewport, diameter) {
  const { x, xScale, yScale } = viewport;
  const dots = new Set(
    listDefinedIndices(series.y, viewport).map(
      (index) => `M${Math.round(xScale.toPixel(x[index]))} ${Math.round(yScale.toPixel(series.y[index]))}h0`,
    ),
  );
  return createSVGElement("path", {
    d: [...dots].join(""),
    stroke: entry.color,
    "stroke-width": diameter,
    "stroke-linecap": "round",
  });
}

function drawLine(series, entry, viewport) {
  const runs = splitAtGaps(series.y, viewport).map((run) => projectRun(series.y, run, viewport));
  const isDense = viewport.end - viewport.start > viewport.width;
  return createSVGElement("path", {
    d: runs.map((points) => `M${points.map(formatPoint).join("L")}`).join(""),
    fill: "none",
    stroke: entry.color,
    "stroke-width": (series.isHighlighted ? 2.6 : Math.min(entry.width, 2)) * (isDense ? 0.65 : 1),
    "stroke-dasharray": entry.dashes,
    "stroke-linejoin": "round",
  });
}

function drawBars(series, entry, viewport, barSeries) {
  const { x, xScale, yScale } = viewport;
  const width = Math.min((0.75 * (xScale.toPixel(1) - xScale.toPixel(0))) / barSeries.length, 56);
  const offset = width * (barSeries.indexOf(series) - (barSeries.length - 1) / 2);
  const base = yScale.toPixel(Math.max(0, yScale.low));
  const bars = listDefinedIndices(series.y, viewport).map(
    (index) =>
      `M${formatPoint([xScale.toPixel(x[index]) + offset - width / 2, base])}V${yScale.toPixel(series.y[index]).toFixed(1)}h${width.toFixed(1)}V${base.toFixed(1)}Z`,
  );
  const shapes = [createSVGElement("path", { d: bars.join(""), fill: entry.color })];
  return series.low ? [...shapes, drawWhiskers(series, "#16202a", viewport, offset)] : shapes;
}

// Returns a group with the shapes of one of visibleSeries. entry is its appearance, from the legend.
function drawSeries(series, entry, viewport, visibleSeries) {
  const group = createSVGElement("g", { class: "series", "data-name": series.name });
  if (series.style === "bars") {
    group.append(
      ...drawBars(
        series,
        entry,
        viewport,
        visibleSeries.filter((other) => other.style === "bars"),
      ),
    );
    return group;
  }
  if (series.style === "points") {
    group.append(drawPoints(series, entry, viewport, viewport.end - viewport.start > 500 ? 4 : 8));
    group.setAttribute("opacity", 0.8);
    return group;
  }
  if (series.low)
    group.append(
      series.hasWhiskers ? drawWhiskers(series, entry.color, viewport, 0) : drawBand(series, entry, viewport),
    );
  group.append(drawLine(series, entry, viewport));
  const pixelsPerPoint = viewport.width / (viewport.end - viewport.start);
  if ((series.hasMarkers && pixelsPerPoint > 8) || listDefinedIndices(series.y, viewport).length === 1)
    group.append(drawPoints(series, entry, viewport, 5.5));
  const hasHighlight = visibleSeries.some((other) => other.isHighlighted);
  if (hasHighlight && !series.isHighlighted && series.style !== "actual") group.setAttribute("opacity", 0.7);
  return group;
}
