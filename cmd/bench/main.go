//go:build unix

// Command bench times tracker's commands as whole processes, beside other tools
// where it is given their scripts. Run it from the repository's root:
//
//	go run ./cmd/bench [-only REGEXP] [-program TRACKER] [-peers DIR -python PROGRAM]
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// benchmarkRunner is a scratch directory with the program under test in it.
type benchmarkRunner struct {
	directory, trackerProgram, peerDirectory, pythonProgram string
	repeatCount                                             int
}

func main() {
	log.SetFlags(0)
	var b benchmarkRunner
	namePattern := flag.String("only", "", "time only the cases whose names match this regular expression")
	flag.StringVar(&b.trackerProgram, "program", "", "time this tracker binary, such as a release, instead of building one")
	flag.StringVar(&b.peerDirectory, "peers", "", "directory of the peers' Python scripts")
	flag.StringVar(&b.pythonProgram, "python", "python3", "interpreter for those scripts")
	flag.IntVar(&b.repeatCount, "repeats", 3, "timings of each case, of which the median is shown")
	flag.Parse()
	if err := b.runSuites(*namePattern); err != nil {
		log.Fatal(err)
	}
}

func (b *benchmarkRunner) runSuites(namePattern string) (err error) {
	pattern, err := regexp.Compile(namePattern)
	if err != nil {
		return err
	}
	if b.directory, err = os.MkdirTemp("", "tracker-bench"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.directory)) }()
	if err := b.installTracker(); err != nil {
		return err
	}
	fmt.Printf("%-34s %8s %8s %8s  %s\n", "case", "wall s", "CPU s", "peak MB", "peers' wall and CPU time over ours")
	for _, s := range listSuites() {
		s.cases = slices.DeleteFunc(s.cases, func(c benchCase) bool { return !pattern.MatchString(s.name + "/" + c.name) })
		if len(s.cases) == 0 {
			continue
		}
		if err := b.prepareSuite(s); err != nil {
			return err
		}
		for _, c := range s.cases {
			trackerUsage, peerRatios, err := b.timeCase(c)
			if err != nil {
				return err
			}
			fmt.Printf("%-34s %8.3f %8.3f %8.0f  %s\n",
				s.name+"/"+c.name, trackerUsage.wallSeconds, trackerUsage.cpuSeconds, trackerUsage.peakMegabytes, peerRatios)
		}
	}
	return nil
}

// installTracker builds or copies the program under test into the directory.
func (b *benchmarkRunner) installTracker() error {
	path := filepath.Join(b.directory, "tracker")
	command := exec.Command("go", "build", "-o", path, ".")
	if b.trackerProgram != "" {
		command = exec.Command("cp", b.trackerProgram, path)
	}
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", command, err, output)
	}
	return nil
}

// prepareSuite writes a suite's data, and runs the commands that its cases build on.
func (b *benchmarkRunner) prepareSuite(s suite) error {
	if err := writeInputs(b.directory, s.rowCount, s.maturityCount); err != nil {
		return err
	}
	_, err := b.runScript("rm -f *.db\n" + s.setupScript)
	return err
}

// timeCase runs a case and its peers in turn, so that machine noise affects them alike.
func (b *benchmarkRunner) timeCase(c benchCase) (trackerUsage resourceUsage, peerRatios string, err error) {
	names, lines := []string{""}, []string{"./tracker " + c.arguments}
	if b.peerDirectory != "" {
		peerDirectory, err := filepath.Abs(b.peerDirectory)
		if err != nil {
			return trackerUsage, "", err
		}
		for _, peer := range c.peers {
			line := fmt.Sprintf("env NUMBA_CACHE_DIR=numba PYTHONDONTWRITEBYTECODE=1 %q %q --data curves.csv %s",
				b.pythonProgram, filepath.Join(peerDirectory, peer.scriptName+".py"), peer.flags)
			// A first run fills the compile cache.
			if _, err := b.runScript(line); err != nil {
				return trackerUsage, "", err
			}
			names, lines = append(names, peer.scriptName), append(lines, line)
		}
	}
	timings := make([][]resourceUsage, len(lines))
	for range b.repeatCount {
		if _, err := b.runScript("rm -rf new.* && " + cmp.Or(c.setupScript, "true")); err != nil {
			return trackerUsage, "", err
		}
		for i, line := range lines {
			u, err := b.runScript("exec " + line)
			if err != nil {
				return trackerUsage, "", err
			}
			timings[i] = append(timings[i], u)
		}
	}
	trackerUsage = computeMedianUsage(timings[0])
	var ratios []string
	for i := 1; i < len(lines); i++ {
		peer := computeMedianUsage(timings[i])
		wallRatio := peer.wallSeconds / trackerUsage.wallSeconds
		cpuRatio := peer.cpuSeconds / trackerUsage.cpuSeconds
		ratios = append(ratios, fmt.Sprintf("%s %.1fx %.1fx", names[i], wallRatio, cpuRatio))
	}
	return trackerUsage, strings.Join(ratios, ", "), nil
}
