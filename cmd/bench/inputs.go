//go:build unix

package main

import (
	"bufio"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"
)

var configTexts = map[string]string{
	// The peers' grid.
	"grid.toml": `task = "factors"
[data.d]
source = "curves.csv"
[[grid]]
model = "ae"
bottleneck = "1..5"
seed = "1..32"`,
	"forecast.toml": `task = "forecast"
[data.d]
source = "curves.csv"
target = "2Y"
validation_from = "70%"
test_from = "85%"
inputs = { short = 'diff("1Y")', long = 'diff("8Y")', slope = '"8Y" - "1Y"' }
[[grid]]
model = ["hybrid", "pure_nn", "ols"]
classifier = ["mda", "cbr", "bpn"]
segments = [2, 4]
epochs = 10
seed = "1..16"`,
	"ridge.toml": `task = "forecast"
[data.d]
source = "curves.csv"
target = ["1Y", "2Y", "3Y", "4Y", "5Y", "6Y", "7Y", "8Y"]
test_from = "1909-01-01"
inputs = { a = '"2Y" - "1Y"', b = '"3Y" - "2Y"', c = '"4Y" - "3Y"', d = '"6Y" - "4Y"', e = '"8Y" - "6Y"' }
[[grid]]
model = "ridge"
penalty = [0.01, 0.1, 1]
half_life = [0, 630, 1260, 2520]
horizon = [1, 21]
refit_every = 1`,
	"pca.toml": `task = "factors"
[data.d]
source = "curves.csv"
transform = "diff"
test_from = "1902-01-01"
[[grid]]
model = "pca"
scaling = "center"
bottleneck = "1..3"
window = [63, 126, 252, 504]
refit_every = 1`,
}

// writeInputs writes the configs, and daily curves made of three slowly
// reverting factors and some noise.
func writeInputs(directory string, rowCount, maturityCount int) error {
	for name, text := range configTexts {
		if err := os.WriteFile(filepath.Join(directory, name), []byte(text), 0o600); err != nil {
			return err
		}
	}
	file, err := os.Create(filepath.Join(directory, "curves.csv"))
	if err != nil {
		return err
	}
	w, random := bufio.NewWriter(file), rand.New(rand.NewPCG(1, 1))
	fmt.Fprint(w, "date")
	for years := 1; years <= maturityCount; years++ {
		fmt.Fprintf(w, ",%dY", years)
	}
	var factors [3]float64
	for day := range rowCount {
		for i := range factors {
			factors[i] = 0.999*factors[i] + 0.04*random.NormFloat64()
		}
		fmt.Fprint(w, "\n", time.Date(1900, 1, 1+day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly))
		for years := 1; years <= maturityCount; years++ {
			decay := math.Exp(-float64(years) / 3)
			fmt.Fprintf(w, ",%.4f", 6+factors[0]+factors[1]*decay+factors[2]*decay*(1-decay)+0.02*random.NormFloat64())
		}
	}
	return errors.Join(w.Flush(), file.Close())
}
