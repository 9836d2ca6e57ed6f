package experiments

import (
	"slices"
	"strings"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/usererror"
	"example.com/tracker/store"
)

// resolveImportedNames keeps a model from sharing its name with imported forecasts, since tables would take
// the two for one model. A model that the config lists is refused, and a baseline that it does not list is left out.
func (p *Plan) resolveImportedNames(db *store.DB) error {
	if db == nil || p.Config.Task != domain.ForecastTask {
		return nil
	}
	for _, planned := range p.Datasets {
		importedNames, err := db.ListImportedModels(p.Config.Name, planned.Ref.Key)
		if err != nil {
			return err
		}
		for _, importedName := range importedNames {
			hasImportedName := func(spec domain.RunSpec) bool { return strings.EqualFold(spec.Model, importedName) }
			index := slices.IndexFunc(planned.Runs, hasImportedName)
			if index >= 0 && p.Config.UsesModel(planned.Runs[index].Model) {
				return p.newNameConflictError(planned.Runs[index].Model)
			}
			planned.Runs = slices.DeleteFunc(planned.Runs, hasImportedName)
		}
	}
	return nil
}

func (p *Plan) newNameConflictError(modelName string) error {
	for _, userModel := range p.Config.UserModels {
		if userModel.Program.Model == modelName {
			return userModel.Errorf(
				"the experiment has imported forecasts of this name; rename the model, or remove them with `tracker rm`",
			)
		}
	}
	return usererror.Errorf("experiment %s has imported forecasts named %s, as the model is; "+
		"remove them with `tracker rm`, and import them under another name", p.Config.Name, modelName)
}
