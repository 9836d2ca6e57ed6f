/* global createElement, createSVGElement */
/* exported Panel, estimateTextWidth, truncateText, createSVGText */
"use strict";

const CHARACTER_WIDTH = 6.6; // in pixels, at the font size of ticks

function estimateTextWidth(text) {
  return text.length * CHARACTER_WIDTH;
}

function truncateText(text, width) {
  const maxLength = Math.max(2, Math.floor(width / CHARACTER_WIDTH));
  return text.length > maxLength ? `${text.slice(0, maxLength - 1)}…` : text;
}

function createSVGText(text, x, y, anchor, attributes = {}) {
  return createSVGElement("text", { x: x.toFixed(1), y: y.toFixed(1), "text-anchor": anchor, ...attributes }, text);
}

// Panel is a drawing with a cursor, which the pointer and the keyboard move and a tooltip describes.
// A subclass implements draw, findCursor, moveCursor, describeCursor and listRecords.
// It dispatches "change" when its zoom changes.
class Panel extends EventTarget {
  constructor(data) {
    super();
    this.data = data;
    this.cursor = null;
    this.svg = createSVGElement("svg");
    this.cursorLayer = createSVGElement("g", { class: "cursor" });
    this.tooltip = createElement("div", { className: "tooltip", hidden: true, role: "status" });
    this.plot = createElement(
      "div",
      {
        className: "plot",
        tabIndex: 0,
        role: "group",
        ariaLabel: `${data.title || data.yLabel}. The arrow keys read the values.`,
      },
      this.svg,
      this.tooltip,
    );
    this.element = createElement(
      "div",
      { className: "panel" },
      createElement("p", { className: "panel-title" }, data.title),
      this.plot,
    );
    for (const type of ["pointermove", "pointerdown"]) {
      this.plot.addEventListener(type, (event) => this.setCursor(this.findCursor(...this.locatePointer(event))));
    }
    // A finger leaves when it lifts, and the tooltip of a tap must stay.
    this.plot.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && this.setCursor(null));
    this.plot.addEventListener("pointercancel", () => this.setCursor(null));
    this.plot.addEventListener("blur", () => this.setCursor(null));
    this.plot.addEventListener("keydown", (event) => {
      if (!event.ctrlKey && !event.metaKey && !event.altKey && this.handleKey(event)) event.preventDefault();
    });
  }

  // Returns an event's position in the drawing's coordinates.
  locatePointer(event) {
    const bounds = this.svg.getBoundingClientRect();
    const ratio = this.width / bounds.width;
    return [(event.clientX - bounds.left) * ratio, (event.clientY - bounds.top) * ratio];
  }

  // Reports whether the key was used.
  handleKey(event) {
    const cursor = event.key === "Escape" ? null : this.moveCursor(event);
    if (cursor !== undefined) this.setCursor(cursor);
    return cursor !== undefined;
  }

  render(width = this.width) {
    this.width = width;
    const { height, shapes } = this.draw();
    this.svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
    this.svg.replaceChildren(...shapes, this.cursorLayer);
    this.setCursor(null);
  }

  setCursor(cursor) {
    this.cursor = cursor;
    this.tooltip.hidden = cursor === null;
    if (cursor === null) {
      this.cursorLayer.replaceChildren();
      return;
    }
    const { x, title, lines, shapes } = this.describeCursor();
    this.cursorLayer.replaceChildren(...shapes);
    const rows = lines.map(([name, value]) =>
      createElement("div", {}, createElement("span", {}, ...name), createElement("b", {}, value)),
    );
    this.tooltip.replaceChildren(createElement("strong", {}, title), ...rows);
    const gap = 14;
    const tooltipWidth = this.tooltip.offsetWidth;
    const left = x > this.width / 2 ? x - gap - tooltipWidth : x + gap;
    this.tooltip.style.left = `${Math.max(0, Math.min(left, this.width - tooltipWidth))}px`;
  }
}
