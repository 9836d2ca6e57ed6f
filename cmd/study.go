package cmd

import (
	"context"

	"github.com/urfave/cli/v2"

	"gonum.org/v1/gonum/mat"

	"example.com/tracker/experiments"
	"example.com/tracker/experiments/backtest"
	"example.com/tracker/experiments/model"
	"example.com/tracker/experiments/models/forecast"
	"example.com/tracker/internal/domain"
	"example.com/tracker/report/analysis"
	"example.com/tracker/report/table"
	"example.com/tracker/store"
)

// loadStudies loads the referenced experiments or, without references, the one run last.
func loadStudies(db *store.DB, references []string) (analysis.StudySet, error) {
	studies, err := analysis.LoadStudies(db, references, newResidualFunc(db))
	for _, study := range studies {
		study.LeadingLabels = forecast.LeadingLabels
	}
	return studies, err
}

func loadStudy(db *store.DB, reference string) (*analysis.Study, error) {
	studies, err := loadStudies(db, []string{reference})
	if err != nil {
		return nil, err
	}
	return studies[0], nil
}

// newStudySetAction returns the action of a command that prints tables of the experiments named by its arguments.
func (a *app) newStudySetAction(
	compute func(*cli.Context, analysis.StudySet, table.Format) ([]table.Table, error),
) cli.ActionFunc {
	return a.newStoredTableAction(func(c *cli.Context, db *store.DB, format table.Format) ([]table.Table, error) {
		studies, err := loadStudies(db, c.Args().Slice())
		if err != nil {
			return nil, err
		}
		return compute(c, studies, format)
	})
}

// newStudyTableAction is the action of a command that prints tables of the experiment
// named by its argument.
func (a *app) newStudyTableAction(compute func(*cli.Context, *analysis.Study, table.Format) ([]table.Table, error)) cli.ActionFunc {
	return a.newStoredTableAction(func(c *cli.Context, db *store.DB, format table.Format) ([]table.Table, error) {
		study, err := loadStudy(db, c.Args().First())
		if err != nil {
			return nil, err
		}
		return compute(c, study, format)
	})
}

// useStudy loads an experiment, and closes the tracker file after use.
func useStudy(c *cli.Context, ref string, use func(*analysis.Study) error) error {
	return useDB(store.OpenDB, c, func(db *store.DB) error {
		study, err := loadStudy(db, ref)
		if err != nil {
			return err
		}
		return use(study)
	})
}

func newResidualFunc(db *store.DB) analysis.ResidualFunc {
	var studies model.Cache // by data set
	return func(data *domain.Dataset, result *domain.Result, split domain.Split) (*mat.Dense, error) {
		study, _ := model.GetOrCompute(&studies, data, func() (*backtest.FactorStudy, error) {
			return backtest.NewFactorStudy(data, experiments.GetBuiltinRegistry(), db.ReadDataset), nil
		})
		return study.ComputeResiduals(context.Background(), result, split)
	}
}
