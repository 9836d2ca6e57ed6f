package domain

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
	"time"

	"example.com/tracker/internal/textformat"
)

// Program is a user's own model: a Python class or a command, with its files.
type Program struct {
	// Model is the NAME of [models.NAME].
	Model string
	ProgramDefinition
	Files []ProgramFile // in order of name
	// Timeout limits each request to the program.
	Timeout time.Duration
	// TakesSeed is nil until the class has been inspected.
	TakesSeed *bool
}

// ProgramDefinition says how a program is started. Exactly one of Estimator and Command is set.
type ProgramDefinition struct {
	Estimator string   `json:"estimator,omitempty"`
	Command   []string `json:"command,omitempty"`
	// ParamNames are sorted, and in the letter case that the program expects.
	ParamNames []string `json:"params,omitempty"`
}

// ProgramFile is a file in a program's working directory.
type ProgramFile struct {
	Name    string // relative, with forward slashes
	Content []byte
}

// ComputeKey returns the digest of the definition and the files, which is Dependencies.ProgramKey.
func (p *Program) ComputeKey() string {
	digest := sha256.New()
	digest.Write(fmt.Appendf(nil, "%q %q %q\n", p.Estimator, p.Command, p.ParamNames))
	for _, file := range p.Files {
		digest.Write(fmt.Appendf(nil, "%q %d\n", file.Name, len(file.Content)))
		digest.Write(file.Content)
	}
	return hex.EncodeToString(digest.Sum(nil)[:16])
}

// FormatSummary says on one line what would run. Every string is quoted, with
// control and invisible characters escaped, so that none can hide another.
func (p *Program) FormatSummary() string {
	summary := fmt.Sprintf("model %q: the Python class %q", p.Model, p.Estimator)
	if p.Estimator == "" {
		summary = fmt.Sprintf("model %q: the command %s", p.Model, formatQuotedList(p.Command))
	}
	if len(p.Files) == 0 {
		return summary
	}
	names := make([]string, len(p.Files))
	for i, file := range p.Files {
		names[i] = file.Name
	}
	return fmt.Sprintf("%s, with %s: %s (program %.8s)",
		summary, textformat.FormatCount(len(names), "stored file"), formatQuotedList(names), p.ComputeKey())
}

func formatQuotedList(items []string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = strconv.Quote(item)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// environmentSeparator precedes, in Build.Platform, the versions that a user's program reports.
const environmentSeparator = "; "

// AddEnvironment records the versions of a program's interpreter and libraries.
func (b *Build) AddEnvironment(environment string) {
	if environment != "" {
		b.Platform += environmentSeparator + environment
	}
}

// SplitPlatform separates tracker's own platform from what AddEnvironment recorded.
func (b Build) SplitPlatform() (platform, environment string) {
	platform, environment, _ = strings.Cut(b.Platform, environmentSeparator)
	return platform, environment
}

// GetProgramKey returns "" for a built-in model, whose dependencies may be nil.
func (d *Dependencies) GetProgramKey() string {
	if d == nil {
		return ""
	}
	return d.ProgramKey
}
