package dataset

import (
	"math"
	"os"
	"path/filepath"
	"testing"
)

func TestPublishersFiles(t *testing.T) {
	const dir = "../../../shared/data"
	if _, err := os.Stat(dir); err != nil {
		t.Skip("the publishers' files are absent")
	}
	// Expected values: pandas.read_csv and openpyxl, told each file's layout. The sum
	// is over all values, each times the number of its row from 1, oldest first.
	for _, tc := range []struct {
		file          string
		o             Options
		rows, columns int
		first, last   string
		sum           float64
	}{
		{"derived/uk-forward.csv", Options{}, 1389, 9, "2016-01-04", "2021-06-30", 8447862.59413},
		{"derived/us-8-maturities.csv", Options{}, 3869, 8, "2006-02-09", "2021-07-23", 107850968.4},
		{"fred/DEXJPUS.csv", Options{}, 13750, 1, "1971-01-04", "2023-09-15", 11189061190.3},
		{"fred/DEXUSUK.csv", Options{}, 13750, 1, "1971-01-04", "2023-09-15", 142386795.249},
		{"fred/DGS10.csv", Options{}, 16673, 1, "1962-01-02", "2025-11-27", 650059648.86},
		{"fred/DGS10-old-layout.csv", Options{}, 16414, 1, "1962-01-02", "2024-11-29", 632425122.1},
		{"fred/TB1YR.csv", Options{}, 718, 1, "1959-07-01", "2019-04-01", 876802.46},
		{"us-treasury/daily-treasury-rates-2023.csv", Options{}, 244, 13, "2023-01-03", "2023-12-20", 1879326.66},
		{"us-treasury/yield-curve-rates-1990-2021.csv", Options{}, 8008, 13, "1990-01-02", "2021-12-31", 829913699.58},
		{"us-treasury/par-yields-1990-2023-resaved.csv", Options{}, 8507, 13, "1990-01-02", "2023-12-29", 1024630373.77},
		{"federal-reserve/FRB_H15.csv", Options{}, 16196, 11, "1962-01-02", "2024-01-30", 5222790459.01},
		{"federal-reserve/feds200628-first-20-days.csv", Options{}, 20, 99, "1961-06-14", "1961-07-11", 16957.33884317}, // TAU2 is -999.99 throughout: missing,
		{"japan-mof/jgbcme_all.csv", Options{}, 13208, 15, "1974-09-24", "2026-04-30", 1800348201.42},
		{"japan-mof/jgbcm_all.csv", Options{FileOptions: FileOptions{Encoding: "shift_jis"}}, 13248, 15, "1974-09-24", "2026-06-30", 1820408159.16},
		{"fred/fred-md.csv", Options{}, 773, 127, "1959-01-01", "2023-05-01", 2.43304295267e+12},
		{"ecb/aaa-spot-10y.csv", Options{}, 5428, 1, "2004-09-06", "2025-11-27", 20983775.1219},
		{"bundesbank/svensson-beta0-daily.csv", Options{}, 10172, 1, "1997-08-01", "2025-06-06", 59029401.0501},
		{"bank-of-canada/bond_yields_all.csv", Options{}, 5141, 11, "2001-01-02", "2021-07-14", 267786962.31},
		{"rba/f2.1-data.csv", Options{}, 82, 8, "2013-06-01", "2020-03-01", 50435.28},
		{"bank-of-england/glc-nominal-daily-spot-2016-2024.xlsx", Options{}, 2348, 80, "2016-01-01", "2024-12-31", 550670763.593},
		{"bank-of-england/glc-nominal-month-end-2016-2024.xlsx", Options{FileOptions: FileOptions{Sheet: "1. fwds, short end"}}, 99, 60, "2016-01-31", "2024-03-31", 494017.733436},
		{"bank-of-england/glc-nominal-month-end-2016-2024.xlsx", Options{FileOptions: FileOptions{Sheet: "2. fwd curve"}}, 99, 80, "2016-01-31", "2024-03-31", 876550.911419},
		{"bank-of-england/glc-nominal-month-end-2016-2024.xlsx", Options{FileOptions: FileOptions{Sheet: "3. spot, short end"}}, 99, 60, "2016-01-31", "2024-03-31", 497921.686452},
		{"bank-of-england/glc-nominal-month-end-2016-2024.xlsx", Options{FileOptions: FileOptions{Sheet: "4. spot curve"}}, 99, 80, "2016-01-31", "2024-03-31", 882689.702707},
	} {
		t.Run(tc.file, func(t *testing.T) {
			actual, err := selectAll(OpenSource(t.Context(), []string{filepath.Join(dir, tc.file)}, tc.o))
			requireNoError(t, err)
			sum := 0.0
			for _, column := range actual.Columns {
				for i, v := range column {
					if isValue(v) {
						sum += float64(i+1) * v
					}
				}
			}
			first := actual.Dates[0].String()
			last := actual.Dates[len(actual.Dates)-1].String()
			if len(actual.Dates) != tc.rows || len(actual.Names) != tc.columns || first != tc.first || last != tc.last || !(math.Abs(sum/tc.sum-1) < 1e-11) {
				t.Errorf("actual %d rows, %d columns, %s to %s, sum %v; expected %+v", len(actual.Dates), len(actual.Names), first, last, sum, tc)
			}
		})
	}
}
