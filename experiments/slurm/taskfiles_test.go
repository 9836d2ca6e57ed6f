package slurm

import (
	"strings"
	"testing"
)

func TestIsTemporaryPath(t *testing.T) {
	t.Setenv("TMPDIR", "/var/scratch/")
	cacheEntry := "/cache/3f/" + strings.Repeat("3f", 32) + "-d/tracker"
	for path, expected := range map[string]bool{
		"/work/go-build2871/b001/exe/tracker": true,
		cacheEntry:                            true,
		"/var/scratch/tracker":                true,
		"/var/scratchpad/tracker":             false,
		"/home/user/go/bin/tracker":           false,
	} {
		if actual := isTemporaryPath(path); actual != expected {
			t.Errorf("isTemporaryPath(%q) = %t, expected %t", path, actual, expected)
		}
	}
}
