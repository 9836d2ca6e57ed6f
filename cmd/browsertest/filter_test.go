package browsertest

import (
	"fmt"
	"strings"
	"testing"

	"example.com/tracker/internal/domain"
	"example.com/tracker/report/analysis"
	"example.com/tracker/store"
)

// invalidFilter is the expected count of conditions that must be rejected.
const invalidFilter = -1

// TestFilterAgreesWithWhere gives the page and domain.ParseFilter the same conditions. The counts follow from the
// grid of regimes: 54 hybrids (3 classifiers, 3 segment counts, 3 epoch counts, 2 sizes), 6 pure nets and 3 others.
func TestFilterAgreesWithWhere(t *testing.T) {
	pagePath, databasePath := writeReport(t,
		[]string{"run", "regimes", "--set", "seed=1..2"},
		[]string{"tag", "regimes", "Paper", "--where", "model=ols"})
	db, err := store.OpenDB(databasePath)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	studies, err := analysis.LoadStudies(db, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	study := studies[0]
	tab := openReport(t, pagePath)
	for conditions, expectedCount := range map[string]int{
		"segments<=3": 36, "segments = 3": 18, "segments= 3": 18, "segments ==3.0": 18, "SEGMENTS>2": 36, "segments >= 4": 18,
		"segments<3": 18, "segments!=3": 45, "segments=2,4": 36, "segments = [2, 4]": 36, "segments=2, 4": 36, "segments=3..9": 36,
		"epochs=1e2": 20, "classifier=MDA": 18, `classifier="mda",'cbr'`: 36, "classifier>1": 0, "label=mda_nn": 18, "model=hybrid": 54,
		"model!=hybrid,pure_nn": 3, "horizon=2": 0, "dataset=US": 0, "target=tb1yr;model=ar": 1, "seed=2": 60, "seed!=1..2": 3,
		"status=failed": 0, "tag=Paper": 1, "tag=paper": 0, "tag!=Paper": 62, "run=" + study.Runs[0].ID.String()[:8]: 1,
		"segments>2;epochs = 10;classifier=cbr": 4,
		"segmnts=3":                             invalidFilter, "segments<2,3": invalidFilter, "segments<=few": invalidFilter, "epochs>1..5": invalidFilter,
	} {
		if count := countConfigurations(study, strings.Split(conditions, ";")); count != expectedCount {
			t.Errorf("--where %s keeps %d configurations, expected %d", conditions, count, expectedCount)
		}
		tab.setValue(rankingFilter, strings.ReplaceAll(conditions, ";", " "))
		status := tab.listTexts(rankingStatus)[0]
		isRejected := len(tab.listTexts(rankingFilter+"[aria-invalid=true]")) > 0
		if isRejected != (expectedCount == invalidFilter) ||
			!isRejected && status != fmt.Sprintf("%d of 63 rows match", expectedCount) {
			t.Errorf("the filter %s gives %q, expected %d rows", conditions, status, expectedCount)
		}
	}
	for text, expectedStatus := range map[string]string{
		"mda_nn": "18 of 63", "hybrid CBR segments>2": "12 of 63", "segments=": "63 rows", "segmnts=3": "There is no key “segmnts”",
		`--where "segments<=3" --where='classifier=mda,cbr'`: "24 of 63", `classifier = "mda" 'epochs = 10'`: "6 of 63",
	} {
		tab.setValue(rankingFilter, text)
		if status := tab.listTexts(rankingStatus)[0]; !strings.HasPrefix(status, expectedStatus) {
			t.Errorf("the filter %s gives %q, expected %q", text, status, expectedStatus)
		}
	}
}

func countConfigurations(study *analysis.Study, conditions []string) int {
	filter, err := domain.ParseFilter(conditions)
	if err != nil {
		return invalidFilter
	}
	runs, err := filter.SelectRuns(study.Runs)
	if err != nil {
		return invalidFilter
	}
	return len(analysis.AggregateByConfiguration(runs))
}

func TestFactorCountHasBothNames(t *testing.T) {
	pagePath, _ := writeReport(t, []string{"run", "ae_sweep", "--set", "seed=1", "--set", "epochs=1"})
	tab := openReport(t, pagePath)
	tab.setValue(rankingFilter, "bottleneck=3")
	expectedRanks := tab.listTexts(rankingRows + " td:first-child")
	tab.setValue(rankingFilter, "factors=3")
	tab.expectTexts(rankingRows+" td:first-child", expectedRanks...)
	if len(expectedRanks) != 4 {
		t.Errorf("bottleneck=3 keeps the ranks %v, expected PCA and three activations", expectedRanks)
	}
}
