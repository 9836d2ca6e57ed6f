/* global MILLISECONDS_PER_DAY, formatNumber, formatDate */
/* exported createScale, padRange, computeNumberTicks, computeDateTicks, findFirstIndex */
"use strict";

// Maps the values from low to high onto the pixels from start to end.
function createScale([low, high], [start, end], isLogarithmic) {
  const transform = isLogarithmic ? Math.log : (value) => value;
  const origin = transform(low);
  const slope = (end - start) / (transform(high) - origin);
  return {
    low,
    high,
    isLogarithmic,
    toPixel: (value) => start + (transform(value) - origin) * slope,
    toValue(pixel) {
      const transformed = origin + (pixel - start) / slope;
      return isLogarithmic ? Math.exp(transformed) : transformed;
    },
  };
}

// Widens a range by a fraction at each end. A constant gets a range around it.
function padRange([low, high], fraction, isLogarithmic) {
  if (isLogarithmic) return padRange([Math.log(low), Math.log(high)], fraction, false).map(Math.exp);
  const magnitude = Math.max(Math.abs(low), Math.abs(high));
  const padding = high - low > 1e-9 * magnitude ? (high - low) * fraction : magnitude / 10 || 1;
  return [low - padding, high + padding];
}

// Returns the least of 1, 2 and 5 times a power of ten that reaches minStep.
function roundStep(minStep) {
  const power = 10 ** Math.floor(Math.log10(minStep));
  return power * ([1, 2, 5].find((multiple) => multiple * power >= minStep) ?? 10);
}

function listMultiples(low, high, step) {
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => (first + index) * step);
}

// Returns up to about maxCount ticks, each {value, text}.
function computeNumberTicks({ low, high, isLogarithmic }, maxCount) {
  const decadeCount = isLogarithmic ? Math.log10(high) - Math.log10(low) : 0;
  if (decadeCount < 1) {
    const step = roundStep((high - low) / maxCount);
    const decimalCount = Math.max(0, -Math.floor(Math.log10(step) + 1e-9));
    const isPlain = decimalCount <= 5 && Math.max(-low, high) < 1e7;
    const formatTick = (value) => (isPlain ? value.toFixed(decimalCount).replace("-", "−") : formatNumber(value, 8));
    return listMultiples(low, high, step).map((value) => ({ value, text: formatTick(value) }));
  }
  const mantissas = 3 * decadeCount <= maxCount + 2 ? [1, 2, 5] : [1];
  return listMultiples(Math.log10(low) - 1, Math.log10(high), Math.ceil(decadeCount / maxCount))
    .flatMap((exponent) => mantissas.map((mantissa) => mantissa * 10 ** exponent))
    .filter((value) => low <= value && value <= high)
    .map((value) => ({ value, text: formatNumber(value) }));
}

// Returns ticks on round days, months or years, whose labels fit in width pixels.
function computeDateTicks({ low, high }, width) {
  const daysPerPixel = (high - low) / width;
  const dayStep = [1, 2, 7, 14].find((days) => days >= 85 * daysPerPixel);
  if (dayStep) return listMultiples(low, high, dayStep).map((value) => ({ value, text: formatDate(value) }));
  const monthStep =
    [1, 2, 3, 6].find((months) => 30 * months >= 70 * daysPerPixel) ??
    12 * roundStep(Math.max(1, (50 * daysPerPixel) / 365));
  const countMonths = (days) => {
    const date = new Date(days * MILLISECONDS_PER_DAY);
    return 12 * date.getUTCFullYear() + date.getUTCMonth();
  };
  return listMultiples(countMonths(low), countMonths(high), monthStep)
    .map((months) => Date.UTC(Math.floor(months / 12), months % 12) / MILLISECONDS_PER_DAY)
    .filter((value) => value >= low)
    .map((value) => ({ value, text: formatDate(value).slice(0, monthStep < 12 ? 7 : 4) }));
}

// Returns the index of the first of the ascending values that is at least minimum, or their length.
function findFirstIndex(values, minimum) {
  let low = 0;
  let high = values.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (values[middle] < minimum) low = middle + 1;
    else high = middle;
  }
  return low;
}
