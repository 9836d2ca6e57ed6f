//go:build unix

package main

import (
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// resourceUsage is what a process took: seconds, and megabytes at the peak.
type resourceUsage struct{ wallSeconds, cpuSeconds, peakMegabytes float64 }

// runScript runs a script in the scratch directory, and discards its results.
func (b *benchmarkRunner) runScript(script string) (resourceUsage, error) {
	var messages strings.Builder
	command := exec.Command("sh", "-ec", script)
	command.Dir, command.Stderr = b.directory, &messages
	start := time.Now()
	if err := command.Run(); err != nil {
		return resourceUsage{}, fmt.Errorf("%s: %w\n%s", script, err, &messages)
	}
	state := command.ProcessState
	u := resourceUsage{wallSeconds: time.Since(start).Seconds(), cpuSeconds: (state.UserTime() + state.SystemTime()).Seconds()}
	if resources, ok := state.SysUsage().(*syscall.Rusage); ok {
		u.peakMegabytes = float64(resources.Maxrss) / 1024
	}
	if runtime.GOOS == "darwin" { // which counts bytes, not kilobytes
		u.peakMegabytes /= 1024
	}
	return u, nil
}

func computeMedianUsage(timings []resourceUsage) resourceUsage {
	computeMedian := func(getValue func(resourceUsage) float64) float64 {
		var values []float64
		for _, u := range timings {
			values = append(values, getValue(u))
		}
		slices.Sort(values)
		return values[len(values)/2]
	}
	return resourceUsage{
		wallSeconds:   computeMedian(func(u resourceUsage) float64 { return u.wallSeconds }),
		cpuSeconds:    computeMedian(func(u resourceUsage) float64 { return u.cpuSeconds }),
		peakMegabytes: computeMedian(func(u resourceUsage) float64 { return u.peakMegabytes }),
	}
}
