package backtest

import (
	"slices"
	"sort"
	"sync"

	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
)

// originSet is what the instances of a horizon determine without their values.
// Runs on different targets can share a batch if their studies share one.
type originSet struct {
	instances  []domain.ForecastInstance // of the first study that had these origins
	originRows []int
	timeline   timeline
	cache      model.Cache // holds the folds and fit dates of each schedule
}

// originSetPool holds the distinct origin sets of studies that differ only in their target.
type originSetPool struct {
	mutex sync.Mutex
	sets  []*originSet
}

// ShareOrigins lets a new study share folds and batches with another, and reports
// whether it can: whether they are forecast studies that differ only in their target.
// Sharing changes no result.
func ShareOrigins(study, other Study) bool {
	forecast, isForecast := study.(*ForecastStudy)
	otherForecast, isOtherForecast := other.(*ForecastStudy)
	if !isForecast || !isOtherForecast || !forecast.sample.HasEqualInputs(otherForecast.sample) {
		return false
	}
	forecast.originSets = otherForecast.originSets
	if forecast.originSubset != nil {
		forecast.originSubset.originSets = otherForecast.originSets
	}
	return true
}

// findOriginSet returns the set with the rows and splits of a data set's instances, and adds it if there is none.
func (p *originSetPool) findOriginSet(data *domain.Dataset, instances []domain.ForecastInstance) *originSet {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	heldOut := findHeldOutSpans(data, instances)
	for _, set := range p.sets {
		hasEqualRows := slices.EqualFunc(set.instances, instances, func(a, b domain.ForecastInstance) bool {
			return a.Origin == b.Origin && a.Target == b.Target
		})
		if hasEqualRows && set.timeline.heldOut == heldOut {
			return set
		}
	}
	set := &originSet{
		instances:  instances,
		originRows: model.ListOriginRows(instances),
		timeline:   buildForecastTimeline(data, instances),
	}
	p.sets = append(p.sets, set)
	return set
}

// buildForecastTimeline takes an instance to be known once its target's date is at or before an origin.
func buildForecastTimeline(data *domain.Dataset, instances []domain.ForecastInstance) timeline {
	knownCounts := make([]int, len(instances))
	knownCount := 0
	for i, instance := range instances {
		for instances[knownCount].Target <= instance.Origin {
			knownCount++
		}
		knownCounts[i] = knownCount
	}
	return timeline{knownCounts: knownCounts, heldOut: findHeldOutSpans(data, instances)}
}

func findHeldOutSpans(data *domain.Dataset, instances []domain.ForecastInstance) (heldOut [len(domain.SplitNames)]rowSpan) {
	findSplitStart := func(split domain.Split) int {
		return sort.Search(len(instances), func(i int) bool {
			return data.Settings.GetSplit(data.Table.Dates[instances[i].Target]) >= split
		})
	}
	test := rowSpan{startRow: findSplitStart(domain.Test), endRow: len(instances)}
	validation := rowSpan{startRow: findSplitStart(domain.Validation), endRow: test.startRow}
	if test.getLength() > 0 {
		// Validation chooses the model that is tested, so it must not see past the first test origin either.
		knownCount := sort.Search(
			len(instances),
			func(i int) bool { return instances[i].Target > instances[test.startRow].Origin },
		)
		validation.endRow = max(validation.startRow, knownCount)
	}
	heldOut[domain.Validation] = validation
	heldOut[domain.Test] = test
	return heldOut
}

// gatherTarget returns the target on one row of each instance. It shares target's memory if those rows are consecutive.
func gatherTarget(
	target []float64,
	instances []domain.ForecastInstance,
	getRow func(domain.ForecastInstance) int,
) []float64 {
	if count := len(instances); count > 0 && getRow(instances[count-1])-getRow(instances[0]) == count-1 {
		return target[getRow(instances[0]):][:count:count]
	}
	values := make([]float64, len(instances))
	for i, instance := range instances {
		values[i] = target[getRow(instance)]
	}
	return values
}
