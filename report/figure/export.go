package figure

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"example.com/tracker/internal/sliceutil"
)

// Values is an array of numbers. Its JSON has about seven significant digits,
// and null for a value that is not drawable.
type Values []float64

// MarshalJSON implements json.Marshaler.
func (v Values) MarshalJSON() ([]byte, error) {
	const significantDigits = 7
	text := append(make([]byte, 0, 10*len(v)+2), '[')
	for i, value := range v {
		if i > 0 {
			text = append(text, ',')
		}
		if isDrawable(value) {
			text = strconv.AppendFloat(text, value, 'g', significantDigits, 64)
		} else {
			text = append(text, "null"...)
		}
	}
	return append(text, ']'), nil
}

// PanelData is a panel's values, for a renderer that runs in a browser. Either Chart or HeatMap is set.
type PanelData struct {
	Title   string       `json:"title"`
	XLabel  string       `json:"xLabel"`
	YLabel  string       `json:"yLabel"`
	Chart   *ChartData   `json:"chart,omitempty"`
	HeatMap *HeatMapData `json:"heatMap,omitempty"`
}

// ChartData is a Chart whose series share one ascending array of positions.
type ChartData struct {
	XKind string `json:"xKind"` // number, date or category
	// X holds numbers, days since 1970-01-01, or the coordinates of Categories.
	X          []float64    `json:"x"`
	Categories []string     `json:"categories,omitempty"`
	LogX       bool         `json:"logX"`
	LogY       bool         `json:"logY"`
	Series     []SeriesData `json:"series"`
	Levels     []Level      `json:"levels,omitempty"`
	Breaks     []Break      `json:"breaks,omitempty"`
}

// SeriesData is a Series, with a value for each of its chart's positions.
type SeriesData struct {
	Name          string `json:"name"`
	ParentName    string `json:"parentName,omitempty"`
	Style         string `json:"style"`
	Color         string `json:"color,omitempty"` // set only if it encodes an order
	Y             Values `json:"y"`
	Low           Values `json:"low,omitempty"`
	High          Values `json:"high,omitempty"`
	HasWhiskers   bool   `json:"hasWhiskers,omitempty"`
	HasMarkers    bool   `json:"hasMarkers,omitempty"`
	IsHighlighted bool   `json:"isHighlighted,omitempty"`
}

// HeatMapData is the cells of a HeatMap.
type HeatMapData struct {
	Rows    []string `json:"rows"`
	Columns []string `json:"columns"`
	Values  []Values `json:"values"`
}

var (
	positionKindNames = [...]string{numberKind: "number", dateKind: "date", categoryKind: "category"}
	styleNames        = [...]string{Line: "line", Dashed: "dashed", Actual: "actual", Benchmark: "benchmark", Bars: "bars"}
)

// ExportPanels returns the values of every panel. Unlike Write, it accepts any number of panels.
func (f Figure) ExportPanels() ([]PanelData, error) {
	panels := make([]PanelData, len(f.Panels))
	for i, panel := range f.Panels {
		if err := panel.validateData(); err != nil {
			return nil, err
		}
		panels[i] = panel.exportData()
	}
	return panels, nil
}

func (c Chart) exportData() PanelData {
	data := &ChartData{
		XKind:  positionKindNames[numberKind],
		X:      []float64{},
		Series: []SeriesData{},
		LogX:   c.LogX,
		LogY:   c.LogY,
		Levels: sliceutil.Filter(c.Levels, func(level Level) bool { return isDrawable(level.Y) }),
		Breaks: c.Breaks,
	}
	var categories []string
	for _, series := range c.Series {
		data.XKind = positionKindNames[series.X.kind]
		categories = append(categories, series.X.names...)
	}
	var categoryAxis axis
	if categories != nil {
		categoryAxis = newCategoryAxis(sliceutil.Deduplicate(categories), countSeries(c.Series, isBars) > 0)
	}
	for _, series := range c.Series {
		data.X = append(data.X, sliceutil.Filter(series.X.projectOnto(categoryAxis), isDrawable)...)
	}
	slices.Sort(data.X)
	data.X = slices.Compact(data.X)
	if categories != nil {
		data.Categories = make([]string, len(data.X))
		for _, tick := range categoryAxis.ticks {
			index, _ := slices.BinarySearch(data.X, tick.Value)
			data.Categories[index] = tick.Label
		}
	}
	for _, series := range c.Series {
		data.Series = append(data.Series, series.exportData(series.X.projectOnto(categoryAxis), data.X))
	}
	if len(c.Means) > 0 {
		data.Series = append(data.Series, c.exportMeans(data.X))
	}
	return PanelData{Title: c.Title, XLabel: c.XLabel, YLabel: c.YLabel, Chart: data}
}

// exportData moves the series' values from its own positions to the sorted sharedPositions.
func (s Series) exportData(positions, sharedPositions []float64) SeriesData {
	alignValues := func(values []float64) Values {
		if values == nil {
			return nil
		}
		aligned := newUndefinedValues(len(sharedPositions))
		for i, position := range positions {
			if index, isFound := slices.BinarySearch(sharedPositions, position); isFound {
				aligned[index] = values[i]
			}
		}
		return aligned
	}
	return SeriesData{
		Name:          s.Name,
		ParentName:    s.ParentName,
		Style:         styleNames[s.Style],
		Y:             alignValues(s.Y),
		Low:           alignValues(s.Low),
		High:          alignValues(s.High),
		HasWhiskers:   s.HasWhiskers,
		HasMarkers:    s.HasMarkers,
		IsHighlighted: s.IsHighlighted,
	}
}

// exportMeans returns the segment means as one step function of the dates.
func (c Chart) exportMeans(dates []float64) SeriesData {
	means := SeriesData{Name: meanSeries.Name, Style: styleNames[Line], Y: newUndefinedValues(len(dates))}
	for _, mean := range c.Means {
		for i, date := range dates {
			if float64(mean.First) <= date && date <= float64(mean.Last) {
				means.Y[i] = mean.Y
			}
		}
	}
	return means
}

func newUndefinedValues(count int) Values { return slices.Repeat(Values{math.NaN()}, count) }

func (h HeatMap) exportData() PanelData {
	data := &HeatMapData{Rows: h.Rows, Columns: h.Columns}
	for _, row := range h.Values {
		data.Values = append(data.Values, row)
	}
	return PanelData{Title: h.Title, XLabel: h.XLabel, YLabel: h.YLabel, HeatMap: data}
}

// exportData returns a chart with a line for each of up to maxLineCount evenly
// spaced maturities, whose color goes from dark to light with the maturity.
func (f Surface) exportData() PanelData {
	const maxLineCount = 12
	const lightestFraction = 0.85 // the end of the scale is too faint on white
	lineCount := min(len(f.Maturities), maxLineCount)
	chart := Chart{Title: f.Title, XLabel: "Date", YLabel: f.Label}
	if lineCount < len(f.Maturities) {
		chart.Title += fmt.Sprintf(", %d of %d maturities", lineCount, len(f.Maturities))
	}
	dates := NewDatePositions(f.Dates)
	for i := range lineCount {
		index := i * (len(f.Maturities) - 1) / (lineCount - 1)
		chart.Series = append(chart.Series, Series{Name: f.Maturities[index], X: dates, Y: f.Values[index]})
	}
	data := chart.exportData()
	for i := range lineCount {
		step := int(lightestFraction * colorStepCount * float64(i) / float64(lineCount-1))
		red, green, blue, _ := getViridisScale()[step].RGBA()
		data.Chart.Series[i].Color = fmt.Sprintf("#%02x%02x%02x", red>>8, green>>8, blue>>8)
	}
	return data
}
