package cmd

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"example.com/tracker/internal/domain"
)

// version is set by the linker in a release.
var version string

// getBuild returns what runs record of this program.
func getBuild() domain.Build {
	name := version
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "(devel)" {
		name = cmp.Or(name, info.Main.Version)
	}
	return domain.Build{
		Version:  cmp.Or(name, "development"),
		Platform: fmt.Sprintf("%s/%s %s", runtime.GOOS, runtime.GOARCH, runtime.Version()),
	}
}

func describeBuild() string { return fmt.Sprintf("%s (%s)", getBuild().Version, getBuild().Platform) }

// describeCommit returns ", commit ID" if the build recorded the commit of its source, and otherwise "".
func describeCommit() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return ""
	}
	text := ""
	for _, setting := range info.Settings {
		switch {
		case setting.Key == "vcs.revision":
			text = fmt.Sprintf(", commit %.12s%s", setting.Value, text)
		case setting.Key == "vcs.modified" && setting.Value == "true":
			text += " with uncommitted changes"
		}
	}
	return text
}
