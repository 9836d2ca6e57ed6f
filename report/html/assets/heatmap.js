/* global Panel, createSVGElement, createSVGText, estimateTextWidth, truncateText, formatNumber */
/* exported HeatMap */
"use strict";

// Returns a color from blue at -1, through white, to red at 1.
function chooseCorrelationColor(value) {
  if (value === null) return "#ccc";
  const extreme = value < 0 ? [33, 102, 172] : [178, 24, 43];
  return `rgb(${extreme.map((channel) => Math.round(247 + (channel - 247) * Math.abs(value) ** 1.3))})`;
}

// HeatMap draws a figure.HeatMapData. Its cursor is [row, column].
class HeatMap extends Panel {
  listSeries() {
    return [];
  }

  computeLayout() {
    const { rows, columns } = this.data.heatMap;
    const left = 10 + Math.min(this.width / 3, Math.max(...rows.map(estimateTextWidth)));
    const cellWidth = Math.min(84, (this.width - left) / columns.length);
    const cellHeight = Math.max(Math.min(40, cellWidth), Math.min(16, 600 / rows.length));
    const labelWidth = Math.min(120, Math.max(...columns.map(estimateTextWidth)));
    const top = 22;
    return {
      left,
      top,
      cellWidth,
      cellHeight,
      labelWidth,
      bottom: top + rows.length * cellHeight,
      rotatesLabels: labelWidth > cellWidth - 4,
    };
  }

  drawCell(row, column, attributes) {
    const { left, top, cellWidth, cellHeight } = this.layout;
    return createSVGElement("rect", {
      x: left + column * cellWidth,
      y: top + row * cellHeight,
      width: cellWidth,
      height: cellHeight,
      ...attributes,
    });
  }

  drawLabels() {
    const { rows, columns } = this.data.heatMap;
    const { left, top, bottom, cellWidth, cellHeight, labelWidth, rotatesLabels } = this.layout;
    const lineHeight = 13;
    const rowLabels = rows.map((name, row) =>
      createSVGText(truncateText(name, left - 8), left - 6, top + (row + 0.5) * cellHeight + 4, "end"),
    );
    const columnLabels = columns.map((name, column) => {
      const x = left + (column + 0.5) * cellWidth;
      if (!rotatesLabels) return createSVGText(name, x, bottom + 16, "middle");
      return createSVGText(truncateText(name, labelWidth + 1), x, bottom + 10, "end", {
        transform: `rotate(-90 ${x} ${bottom + 6})`,
      });
    });
    const dropOverlaps = (labels, spacing) =>
      labels.filter((_, index) => index % Math.ceil(lineHeight / spacing) === 0);
    return [...dropOverlaps(rowLabels, cellHeight), ...dropOverlaps(columnLabels, cellWidth)];
  }

  draw() {
    this.layout = this.computeLayout();
    const { left, top, bottom, cellWidth, cellHeight, labelWidth, rotatesLabels } = this.layout;
    const { columns, values } = this.data.heatMap;
    const cells = values.flatMap((rowValues, row) =>
      rowValues.flatMap((value, column) => {
        const cell = this.drawCell(row, column, { class: "cell", fill: chooseCorrelationColor(value) });
        if (cellWidth < 34 || cellHeight < 14) return [cell];
        const text =
          value === null
            ? "–"
            : value
                .toFixed(2)
                .replace(/^-(?=0\.00)/, "")
                .replace("-", "−");
        const className = Math.abs(value) > 0.75 ? "on-dark" : "on-light";
        return [
          cell,
          createSVGText(text, left + (column + 0.5) * cellWidth, top + (row + 0.5) * cellHeight + 4, "middle", {
            class: className,
          }),
        ];
      }),
    );
    const height = Math.round(bottom + (rotatesLabels ? labelWidth : 12) + 32);
    const axisLabels = [
      createSVGText(truncateText(this.data.yLabel, this.width), 0, 12, "start"),
      createSVGText(
        truncateText(this.data.xLabel, this.width - left),
        left + (columns.length * cellWidth) / 2,
        height - 4,
        "middle",
      ),
    ];
    return { height, shapes: [createSVGElement("g", {}, ...cells), ...this.drawLabels(), ...axisLabels] };
  }

  clampCursor(row, column) {
    const { rows, columns } = this.data.heatMap;
    return [Math.max(0, Math.min(rows.length - 1, row)), Math.max(0, Math.min(columns.length - 1, column))];
  }

  findCursor(pixelX, pixelY) {
    const { left, top, cellWidth, cellHeight } = this.layout;
    return this.clampCursor(Math.floor((pixelY - top) / cellHeight), Math.floor((pixelX - left) / cellWidth));
  }

  moveCursor({ key }) {
    const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[key];
    if (step === undefined) return undefined;
    return this.cursor === null ? [0, 0] : this.clampCursor(this.cursor[0] + step[0], this.cursor[1] + step[1]);
  }

  describeCursor() {
    const [row, column] = this.cursor;
    const { rows, columns, values } = this.data.heatMap;
    return {
      x: this.layout.left + (column + 0.5) * this.layout.cellWidth,
      title: rows[row],
      lines: [[[columns[column]], formatNumber(values[row][column])]],
      shapes: [this.drawCell(row, column, { class: "selected-cell" })],
    };
  }

  listRecords() {
    const { rows, columns, values } = this.data.heatMap;
    return values.flatMap((rowValues, row) =>
      rowValues.map((value, column) => [columns[column], rows[row], value, null, null]),
    );
  }
}
