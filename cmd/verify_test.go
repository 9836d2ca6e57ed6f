package cmd

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestVerifyFindsEachAlteration(t *testing.T) {
	w := newWorkspace(t)
	w.assertExit(0, "Saved", "run", "regimes", "--set", "seed=1", "--set", "epochs=2", "--set", "hidden=2", "--set", "segments=2")
	survey := w.assertExit(0, "", "sql", "--format", "csv", "SELECT DISTINCT date, 5 AS forecast FROM forecasts WHERE split != 'train'")
	w.requireNoError(os.WriteFile(w.getPath("survey.csv"), []byte(survey), 0o600))
	w.assertExit(0, "", "import", "survey.csv")
	w.assertExit(0, "Saved", "run", "ae_sweep", "--set", "seed=1", "--set", "epochs=2", "--set", "bottleneck=2", "--set", "activation=tanh")
	w.assertExit(0, "ae_sweep,2,0,0,0,0\nregimes,8,0,0,0,0", "verify", "--all", "--format", "csv")
	whole, err := os.ReadFile(w.getPath("tracker.db"))
	w.requireNoError(err)

	// RUN is the first run of the case's model. FIRST overwrites an array's first four bytes.
	expand := strings.NewReplacer("FIRST", `data = unhex('0000803f' || substr(hex(data), 9))`)
	for _, tc := range []struct{ model, change, expected string }{
		{"ae", `UPDATE result SET test_rmse = test_rmse * (1 + 1e-15) WHERE id = RUN`, "test rmse is"},
		{"pca", `UPDATE result SET train_mse = train_mse * 1.000001 WHERE id = RUN`, "train mse is"},
		{"ols", `UPDATE result SET test_mape = NULL WHERE id = RUN`, "test mape is NaN"},
		{"ae", `UPDATE result SET status = 'diverged' WHERE id = RUN`, "the status is diverged against done"},
		{"ae", `UPDATE result SET seed = 2 WHERE id = RUN`, "its id is not"},
		{"ae", `UPDATE result SET algorithm = 77 WHERE id = RUN`, "its id is not"},
		{"ae", `UPDATE result SET params = '{"hidden":"1e99"}' WHERE id = RUN`, "its id is not"},
		{"survey", `UPDATE result SET test_mae = 0.01 WHERE id = RUN`, "test mae is 0.01"},
		{"survey", `UPDATE vector SET FIRST WHERE result = RUN`, "its id is not that of its forecasts"},
		{"survey", `UPDATE vector SET start = 1e9 WHERE result = RUN`, "dates that the data set lacks"},
		{"ols", `UPDATE result SET algorithm = 0 WHERE id = RUN`, "its id is not"},
		{"pca", `UPDATE vector SET FIRST WHERE kind = 'feature' AND result = RUN`, "the features: value 1 is 1 against"},
		{"ae", `UPDATE vector SET FIRST WHERE kind = 'weight' AND result = RUN`, "weight array"},
		{"ae", `DELETE FROM vector WHERE kind = 'weight' AND result = RUN`, "arrays"},
		{"ols", `DELETE FROM vector WHERE kind = 'coefficient' AND result = RUN`, "arrays"},
		{"pca", `DELETE FROM vector WHERE kind = 'feature' AND result = RUN`, "arrays"},
		{"ols", `UPDATE result SET traits = json_set(traits, '$.label', 'ar') WHERE id = RUN`, "traits"},
		{"ae", `UPDATE vector SET FIRST WHERE kind = 'loss' AND result = RUN`, "loss array"},
		{"ols", `UPDATE vector SET FIRST WHERE kind = 'coefficient' AND result = RUN`, "coefficient array"},
		{"pure_nn", `UPDATE vector SET FIRST WHERE kind = 'forecast' AND result = RUN`, "forecasts: value 1"},
		{"ols", `UPDATE vector SET start = start + 1e9 WHERE kind = 'forecast' AND result = RUN`, "the origins differ"},
		{"hybrid", `UPDATE vector SET start = 0 WHERE kind = 'segment' AND result = RUN`, "malformed"},
		{"hybrid", `UPDATE vector SET data = x'' WHERE kind = 'forecast' AND result = RUN`, "malformed"},
		{"hybrid", `UPDATE segment SET last = last + 31 WHERE result = RUN`, "a segment is"},
		{"hybrid", `DELETE FROM vector WHERE result = RUN`, "the origins differ"},
		{"pca", `UPDATE shared_blob SET FIRST WHERE id IN (SELECT shared_data FROM vector WHERE name = '5Y')`, "does not match its hash"},
		{"pca", `DELETE FROM vector WHERE kind = 'observation'`, "does not match its hash"},
		{"ols", `UPDATE dataset SET settings = json_set(settings, '$.test_from', '2000-01-01')`, "does not match its hash"},
		{"ols", `UPDATE shared_blob SET data = zeroblob(length(data)) WHERE id IN (SELECT shared_data FROM vector WHERE name = 'M2')`, "input M2: value 1"},
		{"ols", `DELETE FROM vector WHERE kind = 'input' AND name = 'M2'`, "the number of inputs"},
		{"ols", `UPDATE origin_range SET first_origin = first_origin + 1`, "actual values at horizon 1"},
	} {
		w.requireNoError(os.WriteFile(w.getPath("tracker.db"), whole, 0o600))
		first := `(SELECT min(id) FROM result WHERE model = '` + tc.model + `')`
		id := strings.Fields(w.assertExit(0, "", "sql", "--format", "csv", "SELECT run FROM result WHERE id = "+first))[1]
		w.executeSQL(strings.ReplaceAll(expand.Replace(tc.change), "RUN", first))
		code, out := w.runTracker("verify", "--all")
		if code != 1 || !regexp.MustCompile("run "+id+".*"+regexp.QuoteMeta(tc.expected)).MatchString(out) {
			t.Errorf("after %s, expected run %s and %q, but verify exits %d with\n%s", tc.change, id, tc.expected, code, out)
		}
	}

	// A run that cannot be read does not take the others of its job with it.
	w.requireNoError(os.WriteFile(w.getPath("tracker.db"), whole, 0o600))
	w.executeSQL(`UPDATE vector SET stride = 0 WHERE result = (SELECT max(id) FROM result WHERE model = 'hybrid')`)
	w.assertExit(1, "regimes,7,1,0,0,0", "verify", "regimes", "--format", "csv")

	const fail = `UPDATE result SET status = 'failed', train_rmse = NULL, validation_rmse = NULL, test_rmse = NULL`
	const dropArrays = `DELETE FROM vector WHERE result IN (SELECT id FROM result WHERE status = 'failed')`
	w.requireNoError(os.WriteFile(w.getPath("tracker.db"), whole, 0o600))
	w.executeSQL(fail + ` WHERE model = 'ae'; ` + dropArrays)
	w.assertExit(0, "ae_sweep,1,0,1,0,0", "verify", "--format", "csv")
	w.executeSQL(fail + `; ` + dropArrays)
	w.assertExit(1, "nothing is verified", "verify")
}
