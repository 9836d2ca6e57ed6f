package cmd

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// rootEnvironmentVariable tells the program under test where the repository is.
const rootEnvironmentVariable = "TRACKER_TEST_ROOT"

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"tracker": func() {
		os.Exit(Main(os.Args, loadAssets(os.Getenv(rootEnvironmentVariable))))
	}})
}

// loadAssets reads from the repository what main.go embeds.
func loadAssets(root string) Assets {
	schema, err := os.ReadFile(filepath.Join(root, "schema.sql"))
	if err != nil {
		panic(err)
	}
	return Assets{Schema: string(schema), Configs: os.DirFS(root)}
}

func getRepositoryRoot(t *testing.T) string {
	t.Helper()
	root, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func TestScripts(t *testing.T) { runScripts(t, "testdata") }

// runScripts runs the *.txtar files of a directory. A script finds the repository in $ROOT, and
// the publishers' files, where [data] holds, in $DATA. `exits N ARGS...` runs
// tracker and checks its exit code, and `id VARIABLE EXP CONDITION...` sets a
// variable to the id of the one run that matches.
func runScripts(t *testing.T, directory string) {
	root := getRepositoryRoot(t)
	data := filepath.Join(root, "..", "shared", "data")
	testscript.Run(t, testscript.Params{
		Dir: directory,
		Setup: func(env *testscript.Env) error {
			env.Setenv(rootEnvironmentVariable, root)
			env.Setenv("ROOT", root)
			env.Setenv("DATA", data)
			env.Setenv("TRACKER_PYTHON", os.Getenv("TRACKER_PYTHON"))
			return nil
		},
		Condition: func(name string) (bool, error) {
			if name != "data" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			_, err := os.Stat(data)
			return err == nil, nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": assertExitCode, "id": setRunID},
	})
}

func assertExitCode(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	if err := ts.Exec("tracker", args[1:]...); err != nil {
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			ts.Fatalf("%v", err)
		}
		code = exit.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, expected %s", code, args[0])
	}
}

func setRunID(ts *testscript.TestScript, _ bool, args []string) {
	command := []string{"list", args[1], "--format", "csv"}
	for _, condition := range args[2:] {
		command = append(command, "--where", condition)
	}
	ts.Check(ts.Exec("tracker", command...))
	ids := regexp.MustCompile(`(?m)^[0-9a-f]{16}`).FindAllString(ts.ReadFile("stdout"), -1)
	if len(ids) != 1 {
		ts.Fatalf("%d runs match, expected 1", len(ids))
	}
	ts.Setenv(args[0], ids[0])
}
