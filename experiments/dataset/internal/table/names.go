package table

import (
	"maps"
	"strconv"

	"example.com/tracker/experiments/dataset/internal/maturity"
	"example.com/tracker/internal/timeseries"
)

// assignMaturityNames gives maturity names to series whose headings differ only by a maturity, such as
// CMT_2Y and CMT_10Y. It changes nothing in a table that has several curves, where the rest
// of each heading is needed, or where that rest shows the length to be no maturity, as in return_3m.
func assignMaturityNames(allSeries []Series) {
	maturitiesByStem := map[string]map[int]string{} // then by index in allSeries
	for i, series := range allSeries {
		if timeseries.IsMaturity(series.BaseName) {
			return
		}
		name, stem := maturity.SplitHeading(series.Original)
		if name == "" || containsWord(stem, windowWords) {
			continue
		}
		if maturitiesByStem[stem] == nil {
			maturitiesByStem[stem] = map[int]string{}
		}
		maturitiesByStem[stem][i] = name
	}
	maps.DeleteFunc(maturitiesByStem, func(_ string, maturities map[int]string) bool { return len(maturities) < 2 })
	if len(maturitiesByStem) != 1 {
		return
	}
	for stem, maturities := range maturitiesByStem {
		for i, name := range maturities {
			allSeries[i].BaseName = name
			allSeries[i].CurveStem = stem
		}
	}
}

// assignUniqueNames gives each series its base name or, where two share that, the
// first of its longer names that is unique.
func assignUniqueNames(allSeries []Series) {
	choices := make([][]string, len(allSeries))
	for i, series := range allSeries {
		choices[i] = []string{series.BaseName, series.Original}
		if series.group != "" {
			choices[i] = append(choices[i], series.group+" "+series.BaseName)
		}
	}
	for i, name := range ChooseUniqueNames(choices) {
		allSeries[i].Name = name
	}
}

// ChooseUniqueNames picks a different name for each item from its choices, best first.
// Items that request the same name all advance to their next choice, so that none
// gets that name; those with no choice left are numbered: 10Y_1, 10Y_2.
func ChooseUniqueNames(choices [][]string) []string {
	names, isUsed := make([]string, len(choices)), map[string]bool{}
	for level, hasChoices := 0, true; hasChoices; level++ {
		requestCounts := map[string]int{}
		for i, c := range choices {
			if names[i] == "" && level < len(c) {
				requestCounts[c[level]]++
			}
		}
		for i, c := range choices {
			if names[i] == "" && level < len(c) && requestCounts[c[level]] == 1 && !isUsed[c[level]] {
				names[i], isUsed[c[level]] = c[level], true
			}
		}
		hasChoices = len(requestCounts) > 0
	}
	numbered := map[string]int{}
	for i, c := range choices {
		for names[i] == "" {
			numbered[c[0]]++
			if name := c[0] + "_" + strconv.Itoa(numbered[c[0]]); !isUsed[name] {
				names[i], isUsed[name] = name, true
			}
		}
	}
	return names
}
