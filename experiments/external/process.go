package external

import (
	"cmp"
	_ "embed" // for adapterSource
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"example.com/tracker/internal/domain"
)

//go:embed adapter.py
var adapterSource []byte

// defaultEnvironment applies where tracker's own environment does not set a
// variable. There is a worker for each core, so libraries get one thread.
var defaultEnvironment = []string{
	"OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1", "MKL_NUM_THREADS=1", "VECLIB_MAXIMUM_THREADS=1",
	"NUMEXPR_NUM_THREADS=1", "NUMBA_NUM_THREADS=1", "LOKY_MAX_CPU_COUNT=1",
	"PYTHONUNBUFFERED=1", "PYTHONHASHSEED=0",
}

// exitTimeout is how long a program has to exit after its input or output is closed.
const exitTimeout = 500 * time.Millisecond

// startMutex serialises starts. A fork while another worker's script is open for
// writing would make the start of that script fail with ETXTBSY.
var startMutex sync.Mutex

// process is a running program, in a temporary directory with a copy of its files.
type process struct {
	command *exec.Cmd
	stdin   io.WriteCloser
	stdout  *os.File
	output  outputTail
	// exitSignal is closed when the program and its descendants have ended, and the directory is removed.
	exitSignal chan struct{}
}

// startProcess is the only function that starts a program.
func (r *Runner) startProcess() (_ *process, err error) {
	if err := CheckPermission(r); err != nil {
		return nil, err
	}
	startMutex.Lock()
	defer startMutex.Unlock()
	directory, err := os.MkdirTemp("", "tracker-model-")
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, os.RemoveAll(directory))
		}
	}()
	p := &process{exitSignal: make(chan struct{})}
	if p.command, err = r.prepareCommand(directory); err != nil {
		return nil, err
	}
	if p.stdin, err = p.command.StdinPipe(); err != nil {
		return nil, err
	}
	// Unlike StdoutPipe's, this pipe stays readable after Wait, for a reply just before an exit.
	stdout, stdoutWriter, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _ = stdoutWriter.Close() }()
	p.stdout = stdout
	p.command.Stdout = stdoutWriter
	p.command.Stderr = &p.output
	p.command.WaitDelay = exitTimeout / 5 // a descendant may hold stderr open
	group, err := startProcessGroup(p.command, directory)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot start the program: %w", err), stdout.Close())
	}
	go func() {
		_ = p.command.Wait() // ProcessState has the outcome
		group.killAll()
		_ = os.RemoveAll(directory)
		close(p.exitSignal)
		// A descendant that has left the group may hold stdout open.
		time.AfterFunc(exitTimeout, func() { _ = stdout.Close() })
	}()
	return p, nil
}

// prepareCommand writes the program's files under directory. No argument passes through a shell.
func (r *Runner) prepareCommand(directory string) (*exec.Cmd, error) {
	workingDirectory := filepath.Join(directory, "files")
	if err := writeFiles(workingDirectory, r.program.Files); err != nil {
		return nil, err
	}
	arguments := slices.Clone(r.program.Command)
	advice := "install it, or correct command"
	if r.program.Estimator != "" {
		adapterPath := filepath.Join(directory, "tracker_adapter.py")
		if err := os.WriteFile(adapterPath, adapterSource, 0o600); err != nil {
			return nil, err
		}
		arguments = []string{cmp.Or(os.Getenv("TRACKER_PYTHON"), "python3"), adapterPath, r.program.Estimator}
		advice = "set TRACKER_PYTHON to a Python that has the model's libraries"
	} else if name := arguments[0]; filepath.Base(name) != name {
		arguments[0] = filepath.Join(workingDirectory, name)
	}
	executable, err := exec.LookPath(cmp.Or(r.executablePath, arguments[0]))
	if err != nil {
		return nil, fmt.Errorf("%w; %s", err, advice)
	}
	if executable, err = filepath.Abs(executable); err != nil {
		return nil, err
	}
	command := exec.Command(executable, arguments[1:]...)
	command.Dir = workingDirectory
	command.Env = slices.Concat(defaultEnvironment, command.Environ()) // the last value of a variable applies
	return command, nil
}

// writeFiles creates a directory with the files. It refuses a name that leads out of it.
func writeFiles(directory string, files []domain.ProgramFile) (err error) {
	if err := os.Mkdir(directory, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(directory)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, root.Close()) }()
	for _, file := range files {
		name, err := filepath.Localize(file.Name)
		if err != nil {
			return fmt.Errorf("the stored file name %q is not a path inside the model's directory", file.Name)
		}
		if err := root.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			return err
		}
		if err := root.WriteFile(name, file.Content, 0o700); err != nil {
			return err
		}
	}
	return nil
}

// killProgram does not wait for the program to end.
func (p *process) killProgram() { _ = p.command.Process.Kill() } // fails only if it has ended

// stopProgram closes the program's input, and kills it unless it exits within exitTimeout.
func (p *process) stopProgram() {
	_ = p.stdin.Close()
	timer := time.AfterFunc(exitTimeout, p.killProgram)
	defer timer.Stop()
	<-p.exitSignal
}

func (p *process) hasExited() bool {
	select {
	case <-p.exitSignal:
		return true
	default:
		return false
	}
}
