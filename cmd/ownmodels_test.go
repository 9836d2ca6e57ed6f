package cmd

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"example.com/tracker/internal/testenv"
)

func TestPythonModelScripts(t *testing.T) {
	testenv.RequirePython(t)
	runScripts(t, "testdata/python")
}

// runManualExample saves the files and runs the commands of one section of own-models.md.
func runManualExample(t *testing.T, heading string) workspace {
	t.Helper()
	w := newWorkspace(t)
	_, section, _ := strings.Cut(readDoc(t, "own-models.md"), "\n## "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	for _, file := range regexp.MustCompile("(?s)Save this as `([\\w.]+)`.*?```\\w+\n(.*?)```").FindAllStringSubmatch(section, -1) {
		w.requireNoError(os.WriteFile(w.getPath(file[1]), []byte(file[2]), 0o600))
	}
	for _, line := range regexp.MustCompile(`(?m)^tracker (.*)$`).FindAllStringSubmatch(section, -1) {
		w.assertExit(0, "", strings.Fields(line[1])...)
	}
	return w
}

func TestManualForestExample(t *testing.T) {
	testenv.RequirePython(t)
	w := runManualExample(t, "A random forest, with no code")
	w.assertExit(0, "3,4,12", "sql", "--format", "csv",
		"SELECT count(DISTINCT params), count(DISTINCT seed), count(*) FROM runs WHERE model = 'forest' AND status = 'done'")
	w.assertExit(0, "forest,ridge", "ttest", "forest", "--against", "ridge", "--format", "csv")
	w.assertExit(0, "0 to do", "run", "forest.toml")
}

func TestManualClassExample(t *testing.T) {
	testenv.RequirePython(t)
	w := runManualExample(t, "A class of your own, with a loss curve")
	w.assertExit(0, "4,50", "sql", "--format", "csv", "SELECT count(DISTINCT run), max(epoch) FROM losses")
}

func TestManualRExample(t *testing.T) {
	testenv.RequireR(t)
	w := runManualExample(t, "An R script")
	w.assertExit(0, "equal", "sql", `SELECT iif(max(abs(a.forecast - b.forecast)) < 1e-9, 'equ' || 'al', 'different')
		FROM forecasts a JOIN forecasts b USING (split, origin)
		WHERE a.run = (SELECT run FROM runs WHERE model = 'ols')
		AND b.run = (SELECT run FROM runs WHERE params ->> 'shrinkage' = 0)`)
}
