package cmd

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"

	"example.com/tracker/experiments"
	"example.com/tracker/experiments/config"
)

func readDoc(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(getRepositoryRoot(t), "docs", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestTheTutorialRunsAsWritten(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("its commands are for a POSIX shell")
	}
	dir := t.TempDir()
	for _, block := range regexp.MustCompile("(?s)```(sh|toml)\n(.*?)```").FindAllStringSubmatch(readDoc(t, "tutorial.md"), -1) {
		script := block[2]
		if block[1] == "toml" {
			script = "cat > study.toml <<'END'\n" + script + "END"
		}
		shell := exec.Command("sh", "-ec", script)
		shell.Dir = dir
		shell.Env = append(os.Environ(), rootEnvironmentVariable+"="+getRepositoryRoot(t), "TRACKER_DB=")
		if output, err := shell.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", script, err, output)
		}
	}
	table, err := os.ReadFile(filepath.Join(dir, "table.tex"))
	for _, expected := range []string{`\toprule`, "12 months", `pure\_nn`, "dns"} {
		if !strings.Contains(string(table), expected) {
			t.Errorf("the table lacks %s: %s %v", expected, table, err)
		}
	}
}

func TestEveryConfigKeyIsDocumented(t *testing.T) {
	reference := readDoc(t, "config.md")
	names := slices.Clone(config.TopLevelKeys)
	for task, models := range experiments.NewCatalog().Models {
		names = append(names, config.ListDataKeys(task)...)
		for _, m := range models {
			names = append(names, m.Name)
			for _, p := range m.Params {
				names = append(names, p.Name)
			}
		}
	}
	for _, name := range names {
		if !strings.Contains(reference, "`"+name+"`") {
			t.Errorf("docs/config.md lacks %s", name)
		}
	}
}

func TestEveryCommandAndFlagIsDocumented(t *testing.T) {
	reference := readDoc(t, "commands.md")
	var check func(path string, commands []*cli.Command)
	check = func(path string, commands []*cli.Command) {
		for _, c := range commands {
			name := path + c.Name
			if check(name+" ", c.Subcommands); c.Subcommands != nil {
				continue
			}
			if !strings.Contains(reference, "`"+name) || !strings.Contains(c.Description, "tracker "+name) {
				t.Errorf("%s lacks an entry in docs/commands.md, or an example in its help", name)
			}
			for _, flag := range c.Flags {
				if !regexp.MustCompile("`--" + flag.Names()[0] + "[ `]").MatchString(reference) {
					t.Errorf("docs/commands.md lacks %s --%s", name, flag.Names()[0])
				}
			}
		}
	}
	check("", (&app{}).listCommands())
}
