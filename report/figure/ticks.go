package figure

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"

	"example.com/tracker/internal/timeseries"
)

// roundStep returns the least of 1, 2 and 5 times a power of ten that reaches least.
func roundStep(minStep float64) float64 {
	power := math.Pow10(int(math.Floor(math.Log10(minStep))))
	for _, m := range []float64{1, 2, 5} {
		if m*power >= minStep {
			return m * power
		}
	}
	return 10 * power
}

// computeLinearTicks marks the multiples of a round step. plot.DefaultTicks would give
// as few as three labels, at such values as 4.62, 4.65 and 4.68.
func computeLinearTicks(low, high float64) (ticks []plot.Tick) {
	const maxStepCount = 8
	step := roundStep((high - low) / maxStepCount)
	decimals := max(0, -int(math.Floor(math.Log10(step)+1e-9)))
	for i := int64(math.Ceil(low/step - 1e-9)); float64(i) <= high/step+1e-9; i++ {
		v := float64(i) * step
		label := formatFixed(v, decimals)
		if size := max(-low, high); size < 1e-3 || size >= 1e6 {
			label = formatShortest(v)
		}
		ticks = append(ticks, plot.Tick{Value: v, Label: label})
	}
	return ticks
}

// computeLogTicks returns gonum's ticks with labels at 1, 2 and 5 in each decade, or at
// every so many powers of ten.
func computeLogTicks(low, high float64) (ticks []plot.Tick) {
	const maxLabelCount = 6
	decades := math.Log10(high) - math.Log10(low)
	if decades < 1 {
		return computeLinearTicks(low, high)
	}
	stride := int(math.Ceil(decades / maxLabelCount))
	for _, t := range (plot.LogTicks{}).Ticks(low/10, high) { // it starts a decade late below 1
		power := int(math.Floor(math.Log10(t.Value) + 1e-9))
		digit := math.Round(t.Value / math.Pow10(power))
		switch {
		case !t.IsMinor() || t.Value < low || t.Value > high: // each major tick comes again as a minor one
		case digit == 1 && power%stride == 0, decades < 2.5 && (digit == 2 || digit == 5):
			ticks = append(ticks, plot.Tick{Value: t.Value, Label: formatShortest(t.Value)})
		case stride == 1:
			ticks = append(ticks, t)
		}
	}
	return ticks
}

// formatFixed writes v with a true minus sign, unless it rounds to zero.
func formatFixed(v float64, decimals int) string {
	digits := strconv.FormatFloat(math.Abs(v), 'f', decimals, 64)
	if v < 0 && strings.Trim(digits, "0.") != "" {
		return "−" + digits
	}
	return digits
}

// formatShortest writes v without trailing zeros: 0.002, 5e−7.
func formatShortest(v float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'e', 11, 64), 64)
	text := strconv.FormatFloat(rounded, 'g', -1, 64)
	return strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e−", "-", "−").Replace(text)
}

// newDateAxis covers the days from first to last, with ticks on the round days,
// months or years whose labels fit in length.
func newDateAxis(first, last float64, length vg.Length) axis {
	if first == last {
		return axis{
			low:   first - 1,
			high:  last + 1,
			ticks: []plot.Tick{{Value: first, Label: timeseries.Date(first).ToTime().Format(dayLayout)}},
		}
	}
	a := axis{low: first, high: last}
	marked, layout := chooseDateStep((last - first) / length.Points())
	for day := math.Ceil(first); day <= last; day++ {
		if t := timeseries.Date(day).ToTime(); marked(t) {
			a.ticks = append(a.ticks, plot.Tick{Value: day, Label: t.Format(layout)})
		}
	}
	return a
}

const dayLayout = "2 Jan 2006"

// chooseDateStep chooses the days to mark and how to write them.
func chooseDateStep(daysPerPoint float64) (marked func(time.Time) bool, layout string) {
	const dayLabelWidth, monthLabelWidth, yearLabelWidth = 52, 44, 28
	for _, days := range []int64{1, 2, 7, 14} {
		if float64(days) >= dayLabelWidth*daysPerPoint {
			const firstMonday = 4
			return func(t time.Time) bool { return (t.Unix()/86400-firstMonday)%days == 0 }, dayLayout
		}
	}
	for _, months := range []int{1, 2, 3, 6} {
		if 30*float64(months) >= monthLabelWidth*daysPerPoint {
			return func(t time.Time) bool { return t.Day() == 1 && int(t.Month()-1)%months == 0 }, "Jan 2006"
		}
	}
	years := int(roundStep(max(1, yearLabelWidth*daysPerPoint/365)))
	return func(t time.Time) bool { return t.YearDay() == 1 && t.Year()%years == 0 }, "2006"
}

// newCategoryAxis has a tick for each name. Maturities are spaced by the square root
// of their length, which keeps the short end readable, unless evenly is set.
func newCategoryAxis(names []string, isEvenlySpaced bool) axis {
	years := timeseries.ParseMaturities(names)
	a := axis{low: -0.5, high: float64(len(names)) - 0.5, allowsRotation: years == nil}
	if years != nil {
		names = slices.SortedStableFunc(slices.Values(names), timeseries.CompareByMaturity)
		slices.Sort(years)
	}
	for i, name := range names {
		a.ticks = append(a.ticks, plot.Tick{Value: float64(i), Label: name})
	}
	if len(years) > 0 && !isEvenlySpaced {
		for i := range years {
			a.ticks[i].Value = math.Sqrt(years[i])
		}
		span := newNumberAxis(a.ticks[0].Value, a.ticks[len(years)-1].Value, 0.03, false)
		a.low, a.high = span.low, span.high
	}
	return a
}
