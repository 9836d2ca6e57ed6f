package figure_test

import (
	"fmt"
	"log"
	"strings"

	"example.com/tracker/report/figure"
)

// A scree plot, beside a training loss with its band over seeds and a benchmark.
func Example() {
	components := figure.NewCategoryPositions([]string{"1", "2", "3"})
	scree := figure.Chart{
		XLabel: "Component", YLabel: "Variance explained (%)",
		Series: []figure.Series{
			{Name: "Each", X: components, Y: []float64{88, 10, 2}, Style: figure.Bars},
			{Name: "Cumulative", X: components, Y: []float64{88, 98, 100}, HasMarkers: true},
		},
	}
	loss := figure.Chart{
		XLabel: "Epoch", YLabel: "Loss (standardised units)", LogY: true,
		Series: []figure.Series{{
			Name: "ae", X: figure.NewNumberPositions([]float64{1, 2, 3}), Y: []float64{0.9, 0.1, 0.04},
			Low: []float64{0.7, 0.08, 0.03}, High: []float64{1.2, 0.2, 0.06},
		}},
		Levels: []figure.Level{{Name: "pca", Y: 0.02}},
	}
	var svg strings.Builder
	f := figure.Figure{Title: "Factors", ColumnCount: 2, Panels: []figure.Panel{scree, loss}}
	if err := f.Write(&svg, figure.SVG); err != nil {
		log.Fatal(err)
	}
	fmt.Println(strings.Contains(svg.String(), ">Cumulative</text>"))
	// Output: true
}
