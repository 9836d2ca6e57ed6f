package verify

import (
	"fmt"

	"example.com/tracker/experiments/backtest"
	"example.com/tracker/experiments/model"
	"example.com/tracker/experiments/workerpool"
	"example.com/tracker/internal/domain"
	"example.com/tracker/store"
)

// checkedDataset is a stored data set, and a study that is prepared from its hashed content alone.
type checkedDataset struct {
	storedData *domain.Dataset
	study      backtest.Study
	err        error // makes every run on it a mismatch
}

// getDataset loads a data set on first use.
func (v *verification) getDataset(key string) *checkedDataset {
	if v.datasets[key] == nil {
		data := &checkedDataset{}
		data.err = workerpool.RecoverPanic(func() error { return v.loadDataset(data, key) })
		v.datasets[key] = data
	}
	return v.datasets[key]
}

func (v *verification) loadDataset(data *checkedDataset, key string) (err error) {
	if data.storedData, err = v.DB.ReadDataset(key); err != nil {
		return err
	}
	if data.storedData.ComputeKey() != key {
		return fmt.Errorf("its data set %s does not match its hash: a value, date or setting was changed", key)
	}
	hashed := &domain.Dataset{Key: key, Task: data.storedData.Task, Table: data.storedData.Table, Settings: data.storedData.Settings}
	if hashed.Settings.Differenced {
		hashed.Inputs = data.storedData.Inputs // the levels, which the hash covers
	}
	data.study, err = backtest.NewStudy(hashed, v.registry, v.DB.ReadDataset)
	if err != nil {
		return err
	}
	for _, other := range v.datasets {
		if other != data && other.err == nil && backtest.ShareOrigins(data.study, other.study) {
			break
		}
	}
	return nil
}

// checkDerivedValues compares the stored inputs and instances with the study's.
func (d *checkedDataset) checkDerivedValues() {
	if d.err != nil {
		return
	}
	if difference := store.FindDerivedDifference(d.storedData, d.study.GetData()); difference != "" {
		d.err = fmt.Errorf("its stored inputs or forecast dates are wrong: %s", difference)
	}
}

// inspectRun applies to a stored run's params the limits that apply to a config's.
func (d *checkedDataset) inspectRun(spec domain.RunSpec, descriptor *model.Descriptor) (info backtest.RunInfo, err error) {
	err = workerpool.RecoverPanic(func() (err error) {
		for _, param := range descriptor.Params {
			value, isSet := spec.Params.GetValue(param.Name)
			if !isSet {
				continue
			}
			if _, err := param.Parse(value, d.study.GetData()); err != nil {
				return fmt.Errorf("%s: %w", param.Name, err)
			}
		}
		info, err = d.study.InspectRun(spec)
		return err
	})
	return info, err
}
