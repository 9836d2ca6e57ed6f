package slurm

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"example.com/tracker/internal/textformat"
	"example.com/tracker/internal/usererror"
)

var (
	reservedOptionPattern = regexp.MustCompile(`^(-a|-W|--(array|wait|wrap|test-only)(=|\s|$))`)
	// unquotedValuePattern matches a long option whose value needs quotes.
	unquotedValuePattern = regexp.MustCompile(`^(--[\w-]+=)(.*[\s"'#\\].*)$`)
)

// FormatDirectives turns sbatch options, such as --time=10 or "-p short", into lines
// of a script. The text after the = of a long option stays one value.
func FormatDirectives(options []string) (string, error) {
	const sbatchOption = usererror.Option("sbatch")
	var lines strings.Builder
	for _, option := range options {
		switch match := unquotedValuePattern.FindStringSubmatch(option); {
		case !strings.HasPrefix(option, "-") || strings.ContainsAny(option, "\r\n"):
			return "", usererror.Errorf("%s %q: give one option of sbatch on one line, as in %[1]s=--time=30", sbatchOption, option)
		case reservedOptionPattern.MatchString(option):
			return "", usererror.Errorf("%s %s: submit sets this itself; use its %s, %s, %s or %s", sbatchOption, option,
				shardsOption, usererror.Option("max_running"), usererror.Option("wait"), usererror.Option("dry_run"))
		case match != nil:
			option = match[1] + quoteValue(match[2])
		}
		lines.WriteString("#SBATCH " + option + "\n")
	}
	return lines.String(), nil
}

// FormatArrayScript returns the job array's script. Each task runs one shard in the
// file that was prepared for it, in which the experiment has a single version.
func (s *Submission) FormatArrayScript() string {
	indices := formatRanges(s.taskIndices)
	if s.MaxRunningTasks > 0 {
		indices += "%" + strconv.Itoa(s.MaxRunningTasks)
	}
	permission := ""
	if s.Plan.UsesPrograms() { // making the plan has checked that they may run
		permission = " --allow-commands"
	}
	command := fmt.Sprintf(
		`exec %s run --db "task-$SLURM_ARRAY_TASK_ID.db" --shard "$SLURM_ARRAY_TASK_ID/%d" --jobs "${SLURM_CPUS_ON_NODE:-1}"%s -- %s`,
		textformat.QuoteForShell(s.getJobExecutable()), s.ShardCount, permission, textformat.QuoteForShell(s.Plan.Config.Name+"@1"))
	return s.formatScript("task-%a.log", "#SBATCH --array="+indices+"\n", command)
}

func (s *Submission) formatMergeScript() string {
	commands := fmt.Sprintf("%s merge --db %s %s\nrm -f %[3]s",
		textformat.QuoteForShell(s.getJobExecutable()), textformat.QuoteForShell(s.DBPath), taskFilePattern)
	return s.formatScript("merge.log", "", commands)
}

// formatScript sets the log before the user's directives, which may override it. Slurm
// expands a % anywhere in the log's path, even in that of the working directory.
func (s *Submission) formatScript(logName, directives, commands string) string {
	logPath := filepath.Join(strings.ReplaceAll(s.GetDirectory(), "%", "%%"), logName)
	return fmt.Sprintf("#!/bin/sh\n#SBATCH --job-name=tracker\n#SBATCH --output=%s\n%s%sset -e\ncd %s\n%s\n",
		quoteValue(logPath), s.Directives, directives, textformat.QuoteForShell(s.GetDirectory()), commands)
}

// quoteValue makes a line of text one argument of a directive.
func quoteValue(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) + `"`
}

// formatRanges writes ascending numbers as 0-3,7.
func formatRanges(numbers []int) string {
	var ranges []string
	for first := 0; first < len(numbers); {
		last := first
		for last+1 < len(numbers) && numbers[last+1] == numbers[last]+1 {
			last++
		}
		text := strconv.Itoa(numbers[first])
		if last > first {
			text += "-" + strconv.Itoa(numbers[last])
		}
		ranges = append(ranges, text)
		first = last + 1
	}
	return strings.Join(ranges, ",")
}
