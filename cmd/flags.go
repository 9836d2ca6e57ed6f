package cmd

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
)

func newDBFlag() cli.Flag {
	return &cli.StringFlag{Name: "db", Value: "tracker.db", EnvVars: []string{"TRACKER_DB"}, TakesFile: true, Usage: "the tracker `FILE`"}
}

// getDBPath takes an empty --db or TRACKER_DB for the default.
func getDBPath(c *cli.Context) string { return cmp.Or(c.String("db"), "tracker.db") }

func newFormatFlag() cli.Flag {
	return &cli.StringFlag{Name: "format", Value: "table", Usage: "`FORMAT`: table, csv, json, markdown, latex or, with -o, xlsx"}
}

func newWhereFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "where",
		Usage: "only runs with `KEY=VALUE`; also !=, <, >, lists (a,b) and ranges (1..8)"}
}

func parseWhereFlag(c *cli.Context) (domain.Filter, error) {
	return domain.ParseFilter(c.StringSlice("where"))
}

func newJobsFlag() cli.Flag {
	return newIntFlag("jobs", runtime.GOMAXPROCS(0), 1, "compute on `N` goroutines")
}

// newListFlag is a flag of names that may repeat, or be joined by commas; read it with parseListFlag.
func newListFlag(name, usage string) cli.Flag { return &cli.StringSliceFlag{Name: name, Usage: usage} }

func parseListFlag(c *cli.Context, flag string) (names []string) {
	for _, value := range c.StringSlice(flag) {
		for name := range strings.SplitSeq(value, ",") {
			names = append(names, strings.TrimSpace(name))
		}
	}
	return names
}

// newIntFlag is a flag for c.Int that reads 010 as ten, and refuses less than
// minimum. A default below minimum is not shown, and stands for "not given".
func newIntFlag(name string, value, minimum int, usage string) cli.Flag {
	flag := &cli.GenericFlag{Name: name, Value: &boundedInt{value: value, minimum: minimum}, Usage: usage}
	if value < minimum {
		flag.DefaultText = "none"
	}
	return flag
}

type boundedInt struct{ value, minimum int }

func (b *boundedInt) String() string { return strconv.Itoa(b.value) }

func (b *boundedInt) Set(text string) error {
	n, err := strconv.ParseInt(text, 10, 32)
	b.value = int(n)
	if err != nil || b.value < b.minimum {
		return fmt.Errorf("use an integer of %d or more", b.minimum)
	}
	return nil
}

func newPeriodFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "from", Usage: "only dates from this `PERIOD` on: a year, month or day, such as 1999-05"},
		&cli.StringFlag{Name: "to", Usage: "only dates up to the end of this `PERIOD`"},
	}
}

func parsePeriodFlags(c *cli.Context) (*timeseries.Range, error) {
	dates, err := timeseries.ParseRange(c.String("from"), c.String("to"))
	return &dates, err
}

// parseChoiceFlag returns the position among names of a flag's value, or nil if it is empty.
func parseChoiceFlag[T ~int](c *cli.Context, flag string, names ...string) (*T, error) {
	value := c.String(flag)
	switch i := slices.Index(names, strings.ToLower(value)); {
	case value == "":
		return nil, nil
	case i >= 0:
		return new(T(i)), nil
	}
	return nil, usererror.Errorf("--%s %s is not known; %s", flag, value, usererror.SuggestName(value, names))
}

// newSideFlags pick the two sets of runs whose features are compared.
func newSideFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringSliceFlag{Name: "a", Usage: "the first side's runs, by `KEY=VALUE` as in --where"},
		&cli.StringSliceFlag{Name: "b", Usage: "the second side's runs, by `KEY=VALUE`"},
	}
}
