package figure

import (
	"encoding/json"
	"math"
	"testing"
)

func TestExportAlignsSeriesOnSharedPositions(t *testing.T) {
	chart := Chart{Series: []Series{
		{Name: "a", X: NewCategoryPositions([]string{"4Y", "1Y"}), Y: []float64{1.0 / 3, math.Inf(1)}},
		{Name: "b", X: NewCategoryPositions([]string{"9Y", "1Y"}), Y: []float64{5, 6}, Style: Benchmark},
	}}
	panels, err := Figure{Panels: []Panel{chart}}.ExportPanels()
	if err != nil {
		t.Fatal(err)
	}
	// Maturities are ordered, and spaced by the square root of their length.
	const expected = `{"xKind":"category","x":[1,2,3],"categories":["1Y","4Y","9Y"],"logX":false,"logY":false,"series":[` +
		`{"name":"a","style":"line","y":[null,0.3333333,null]},{"name":"b","style":"benchmark","y":[6,null,5]}]}`
	if actual, err := json.Marshal(panels[0].Chart); err != nil || string(actual) != expected {
		t.Errorf("got %s and the error %v, expected %s", actual, err, expected)
	}
}
