/* global Chart, CHART_MARGIN, createSVGElement, findFirstIndex */
/* exported ZoomableChart */
"use strict";

const MIN_DRAG_WIDTH = 10; // in pixels; a shorter drag is a click

// ZoomableChart zooms into the range of a horizontal drag, and around the cursor with + and -.
// It dispatches "pick" when the user clicks, or presses Enter, at the cursor.
class ZoomableChart extends Chart {
  constructor(data, legend) {
    super(data, legend);
    this.dragStart = null;
    this.plot.addEventListener("pointerdown", (event) => this.startDrag(event));
    this.plot.addEventListener("pointermove", (event) => this.updateDrag(event));
    this.plot.addEventListener("pointerup", (event) => this.finishDrag(event));
    this.plot.addEventListener("pointercancel", () => (this.dragStart = null));
    this.plot.addEventListener("dblclick", () => this.setZoomRange(null));
  }

  clampPointer(event) {
    return Math.max(this.viewport.left, Math.min(this.viewport.right, this.locatePointer(event)[0]));
  }

  startDrag(event) {
    if (event.button !== 0) return;
    this.dragStart = this.clampPointer(event);
    this.plot.setPointerCapture(event.pointerId);
  }

  updateDrag(event) {
    if (this.dragStart === null) return;
    const x = this.clampPointer(event);
    this.cursorLayer.append(
      createSVGElement("rect", {
        class: "drag",
        x: Math.min(x, this.dragStart),
        y: CHART_MARGIN.top,
        width: Math.abs(x - this.dragStart),
        height: this.viewport.bottom - CHART_MARGIN.top,
      }),
    );
  }

  finishDrag(event) {
    if (this.dragStart === null) return;
    const pixels = [this.dragStart, this.clampPointer(event)].sort((a, b) => a - b);
    this.dragStart = null;
    if (pixels[1] - pixels[0] >= MIN_DRAG_WIDTH) this.setZoomRange(pixels.map(this.viewport.xScale.toValue));
    else if (this.cursor !== null) this.dispatchEvent(new Event("pick"));
  }

  // range is [low, high], or null for all positions. One that holds no position is ignored.
  setZoomRange(range) {
    const { x } = this.chart;
    const isEmpty =
      range !== null &&
      !(x[findFirstIndex(x, range[0])] <= range[1] && range[1] - range[0] > 1e-9 * Math.abs(range[1]));
    if (!isEmpty) this.zoomRange = range && (range[0] > x[0] || range[1] < x.at(-1)) ? range : null;
    this.render();
    this.dispatchEvent(new Event("change"));
  }

  zoomAroundCursor(factor) {
    const { cursor } = this;
    const { x, xScale, left, right } = this.viewport;
    const center = cursor === null ? (left + right) / 2 : xScale.toPixel(x[cursor]);
    this.setZoomRange([left, right].map((edge) => xScale.toValue(center + (edge - center) * factor)));
    this.setCursor(cursor);
  }

  handleKey(event) {
    if (event.key === "+" || event.key === "=") this.zoomAroundCursor(0.5);
    else if (event.key === "-") this.zoomAroundCursor(2);
    else if (event.key === "0") this.setZoomRange(null);
    else if (event.key === "Enter" && this.cursor !== null) this.dispatchEvent(new Event("pick"));
    else return super.handleKey(event);
    return true;
  }
}
