package dataset

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"example.com/tracker/internal/timeseries"
)

func BenchmarkRead(b *testing.B) {
	for _, rows := range []int{250_000, 500_000, 1_000_000} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			random := rand.New(rand.NewPCG(1, 2))
			text := []byte("date,1M,2M,3M,6M,1Y,2Y,3Y,5Y,7Y,10Y,20Y,30Y")
			for i := range rows {
				text = fmt.Append(text, "\n", timeseries.NewDate(1700, 1, 1+i))
				for range 12 {
					text = strconv.AppendFloat(append(text, ','), 9*random.Float64(), 'f', 4, 64)
				}
			}
			path := filepath.Join(b.TempDir(), "yields.csv")
			if err := os.WriteFile(path, text, 0o600); err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				if actual, err := selectAll(OpenSource(b.Context(), []string{path}, Options{})); len(actual.Dates) != rows {
					b.Fatal(len(actual.Dates), err)
				}
			}
		})
	}
}

func BenchmarkReadPublishedFile(b *testing.B) {
	for _, name := range []string{"derived/us-3m-to-10y.csv", "fred/fred-md.csv", "federal-reserve/FRB_H15.csv"} {
		b.Run(filepath.Base(name), func(b *testing.B) {
			path := filepath.Join("../../../shared/data", name)
			if _, err := os.Stat(path); err != nil {
				b.Skip("the publishers' files are absent")
			}
			b.ReportAllocs()
			for b.Loop() {
				if _, err := selectAll(OpenSource(b.Context(), []string{path}, Options{})); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
