package importer

import (
	"cmp"
	"math"
	"slices"

	"example.com/tracker/experiments/dataset"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
)

// horizonResolver finds the horizons of the rows that have one destination.
type horizonResolver struct {
	records        *dataset.Records
	destination    *destination
	request        Request
	statedHorizons []float64         // the column horizon, or nil
	origins        []timeseries.Date // the column origin, or nil

	horizonsBySpan map[periodSpan]int
	isInstance     map[instanceKey]bool
	defaultHorizon int
}

// periodSpan is the period indices of a forecast's origin and target.
type periodSpan struct{ origin, target int }

type instanceKey struct{ targetPeriod, horizon int }

// resolveHorizons returns each row's horizon: the one on which the request and the
// columns horizon and origin agree or, if there are none, the experiment's only one.
func resolveHorizons(records *dataset.Records, destinations []*destination, request Request) ([]int, error) {
	stated, err := records.ReadNumbers("horizon")
	if err != nil {
		return nil, err
	}
	origins, err := records.ReadDateColumn("origin")
	if err != nil {
		return nil, err
	}
	horizons := make([]int, len(destinations))
	resolvers := map[*destination]*horizonResolver{}
	for row, destination := range destinations {
		resolver := resolvers[destination]
		if resolver == nil {
			resolver = &horizonResolver{
				records:        records,
				destination:    destination,
				request:        request,
				statedHorizons: stated,
				origins:        origins,
			}
			if err := resolver.indexInstances(); err != nil {
				return nil, err
			}
			resolvers[destination] = resolver
		}
		if horizons[row], err = resolver.resolveHorizon(row); err != nil {
			return nil, err
		}
	}
	return horizons, nil
}

func (r *horizonResolver) indexInstances() error {
	data := r.destination.data
	frequency := data.Table.Frequency
	dates := data.Table.Dates
	if r.records.GetMonthsPerDate() > frequency.GetMonthsPerPeriod() {
		return r.records.Errorf(0, "this date names a longer period than a row of the experiment's %s data; "+
			"date each forecast by the row that it is for, such as %s", frequency, frequency.FormatDate(dates[len(dates)-1]))
	}
	r.horizonsBySpan = map[periodSpan]int{}
	r.isInstance = map[instanceKey]bool{}
	for _, horizon := range r.destination.horizons {
		for _, instance := range data.Instances[horizon] {
			span := periodSpan{
				origin: frequency.GetPeriodIndex(dates[instance.Origin]),
				target: frequency.GetPeriodIndex(dates[instance.Target]),
			}
			r.horizonsBySpan[span] = horizon
			r.isInstance[instanceKey{targetPeriod: span.target, horizon: horizon}] = true
		}
	}
	r.defaultHorizon = r.request.Horizon
	if len(r.destination.horizons) == 1 {
		r.defaultHorizon = cmp.Or(r.defaultHorizon, r.destination.horizons[0])
	}
	for row := 0; r.defaultHorizon == 0 && row < len(r.origins); row++ {
		r.defaultHorizon = r.inferHorizon(row) // for the rows whose dates the study does not score
	}
	return nil
}

// inferHorizon returns the horizon that leads from a row's origin to its date, or 0.
func (r *horizonResolver) inferHorizon(row int) int {
	if row >= len(r.origins) {
		return 0
	}
	frequency := r.destination.data.Table.Frequency
	return r.horizonsBySpan[periodSpan{
		origin: frequency.GetPeriodIndex(r.origins[row]),
		target: frequency.GetPeriodIndex(r.records.GetDates()[row]),
	}]
}

func (r *horizonResolver) resolveHorizon(row int) (int, error) {
	frequency := r.destination.data.Table.Frequency
	available := r.destination.horizons
	date := r.records.GetDates()[row]
	inferred := r.inferHorizon(row)
	value := getCell(r.statedHorizons, row, float64(cmp.Or(inferred, r.defaultHorizon)))
	horizon := int(value)
	isInstance := r.isInstance[instanceKey{targetPeriod: frequency.GetPeriodIndex(date), horizon: horizon}]
	switch {
	case value == 0 && r.statedHorizons == nil:
		return 0, usererror.Errorf("%s does not say how far ahead it forecasts; add %s (the experiment has %v), or a column horizon",
			r.request.Path, horizonOption, available)
	case value != math.Trunc(value) || !slices.Contains(available, horizon):
		return 0, r.records.Errorf(row, "the experiment has no horizon %v, only %v; run it with horizon = %[1]v first", value, available)
	case r.request.Horizon != 0 && r.request.Horizon != horizon:
		return 0, r.records.Errorf(row, "this row's horizon is %d, not the requested %d; omit the option", horizon, r.request.Horizon)
	case row < len(r.origins) && isInstance && inferred != horizon:
		return 0, r.records.Errorf(row, "the origin %s is not %s before %s; correct it, or run the experiment at that horizon first",
			frequency.FormatDate(r.origins[row]), frequency.FormatRowCount(horizon), frequency.FormatDate(date))
	}
	return horizon, nil
}
