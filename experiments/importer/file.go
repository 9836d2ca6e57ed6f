package importer

import (
	"cmp"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"example.com/tracker/experiments/dataset"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/usererror"
)

// forecastFile is an imported file, with its rows grouped by run.
type forecastFile struct {
	series []*importedSeries
	notes  []string
}

// importedSeries is the rows that make one run.
type importedSeries struct {
	modelKey
	seed    int64
	params  domain.Params
	path    string
	entries map[entryKey]entry
}

// modelKey is equal for the rows of one model's grid.
type modelKey struct {
	destination *destination
	model       string
	horizon     int
}

// entryKey is a period of the data's frequency. A row whose split is "train" is
// in sample; any other belongs to the split that contains its date.
type entryKey struct {
	periodIndex int
	isInSample  bool
}

type entry struct{ forecast, actual float64 }

// forecastRow is one forecast of the file.
type forecastRow struct {
	modelKey
	entryKey
	entry
	seed     int64
	rowIndex int
}

const forecastColumn = "forecast"

// metadataColumns describe a row's forecast, and are never a model's forecasts.
var metadataColumns = []string{"run", "split", "fit", "origin", "actual", "segment", "horizon", "seed", "model"}

// parseForecastFile takes the forecasts from the column "forecast" or, if there is
// none, from every other numeric column, each of which is then a model.
func parseForecastFile(records *dataset.Records, destinations []*destination, request Request) (forecastFile, error) {
	columns, err := listForecastColumns(records, request)
	if err != nil {
		return forecastFile{}, err
	}
	horizons, err := resolveHorizons(records, destinations, request)
	if err != nil {
		return forecastFile{}, err
	}
	var rows []forecastRow
	for _, column := range columns {
		columnRows, err := readForecastRows(records, column, destinations, horizons, request)
		if err != nil {
			return forecastFile{}, err
		}
		rows = append(rows, columnRows...)
	}
	var params paramTable
	if strings.EqualFold(columns[0], forecastColumn) {
		if params, err = readParamTable(records, rows, request.Path); err != nil {
			return forecastFile{}, err
		}
	}
	series, err := groupRowsByRun(records, rows, params, request.Path)
	return forecastFile{series: series, notes: params.listNotes()}, err
}

func listForecastColumns(records *dataset.Records, request Request) ([]string, error) {
	columns := slices.DeleteFunc(records.ListNumericColumns(), func(name string) bool {
		return slices.Contains(metadataColumns, strings.ToLower(name))
	})
	if index := slices.IndexFunc(columns, func(name string) bool { return strings.EqualFold(name, forecastColumn) }); index >= 0 {
		return columns[index : index+1], nil
	}
	isModelNamed := request.ModelName != "" || records.ReadTexts("model") != nil
	if len(columns) == 0 || len(columns) > 1 && isModelNamed {
		return nil, usererror.Errorf("%s has %d columns that could contain the forecasts; name the one that does `forecast`",
			request.Path, len(columns))
	}
	return columns, nil
}

func readForecastRows(
	records *dataset.Records,
	column string,
	destinations []*destination,
	horizons []int,
	request Request,
) ([]forecastRow, error) {
	forecasts, err := records.ReadNumbers(column)
	if err != nil {
		return nil, err
	}
	actuals, err := records.ReadNumbers("actual")
	if err != nil {
		return nil, err
	}
	defaultModel := column
	if strings.EqualFold(column, forecastColumn) {
		defaultModel = strings.TrimSuffix(filepath.Base(request.Path), filepath.Ext(request.Path))
	}
	models := records.ReadTexts("model")
	splits := records.ReadTexts("split")
	seeds := records.ReadTexts("seed")
	var rows []forecastRow
	for i, date := range records.GetDates() {
		if math.IsNaN(forecasts[i]) {
			continue
		}
		row := forecastRow{rowIndex: i, seed: domain.NoSeed}
		row.destination = destinations[i]
		row.model = cmp.Or(strings.TrimSpace(request.ModelName), getCell(models, i, ""), defaultModel)
		row.horizon = horizons[i]
		row.periodIndex = row.destination.data.Table.Frequency.GetPeriodIndex(date)
		row.isInSample = strings.EqualFold(getCell(splits, i, ""), domain.Train.String())
		row.entry = entry{forecast: forecasts[i], actual: getCell(actuals, i, math.NaN())}
		if text := getCell(seeds, i, ""); text != "" {
			if row.seed, err = strconv.ParseInt(text, 10, 64); err != nil || row.seed < 0 {
				return nil, records.Errorf(i, "column seed: %q is not an integer of 0 or more; correct it", text)
			}
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func groupRowsByRun(records *dataset.Records, rows []forecastRow, params paramTable, path string) ([]*importedSeries, error) {
	type runKey struct {
		modelKey
		seed       int64
		paramCells string
	}
	var seriesList []*importedSeries
	seriesByKey := map[runKey]*importedSeries{}
	for _, row := range rows {
		key := runKey{modelKey: row.modelKey, seed: row.seed, paramCells: params.joinCells(row.rowIndex)}
		series := seriesByKey[key]
		if series == nil {
			series = &importedSeries{modelKey: row.modelKey, seed: row.seed, path: path, entries: map[entryKey]entry{}}
			series.params = params.buildParams(row.rowIndex, row.horizon)
			seriesByKey[key] = series
			seriesList = append(seriesList, series)
		}
		if earlier, isDuplicate := series.entries[row.entryKey]; isDuplicate && earlier.forecast != row.forecast {
			date := row.destination.data.Table.Frequency.FormatDate(records.GetDates()[row.rowIndex])
			return nil, records.Errorf(row.rowIndex, "%s has two forecasts of %s; keep one run's rows, or distinguish the runs "+
				"with a column model, horizon, target or seed, or with one for a param%s", row.model, date, params.explainIgnoredColumns())
		}
		series.entries[row.entryKey] = row.entry
	}
	return seriesList, nil
}

// getCell returns a column's cell, or fallback if the file lacks the column.
func getCell[T any](column []T, row int, fallback T) T {
	if row < len(column) {
		return column[row]
	}
	return fallback
}
