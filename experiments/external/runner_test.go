package external

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/testenv"
)

const fakeProgramArgument = "serve-fake-program"

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == fakeProgramArgument {
		serveFakeProgram()
		return
	}
	os.Exit(m.Run())
}

// serveFakeProgram echoes X as its values, and misbehaves as the param fault says.
func serveFakeProgram() {
	scanner := bufio.NewScanner(os.Stdin)
	scanner.Buffer(nil, maxLineBytes)
	var fault string
	for scanner.Scan() {
		var message struct {
			ID, Method string
			Params     struct{ Fault string }
			X          json.RawMessage
		}
		if err := json.Unmarshal(scanner.Bytes(), &message); err != nil {
			panic(err)
		}
		if message.Method == "fit" {
			fault = message.Params.Fault
		}
		fields := ""
		if message.X != nil {
			fields = `,"values":` + string(message.X)
		}
		switch fault {
		case "print":
			fmt.Printf("%s\n{\"reply_to\":\"other\",\"values\":[1]}\n\xff{\"epoch\":1} {unfinished", scanner.Bytes())
		case "error":
			fields = `,"error":"singular matrix"`
		case "exit":
			fmt.Fprintln(os.Stderr, strings.Repeat("earlier line\n", 1000)+"out of memory")
			os.Exit(3)
		case "hang":
			time.Sleep(time.Hour)
		case "shape":
			fields = `,"values":[[1,2,3],[4,5,6]]`
		case "ragged":
			fields = `,"values":[[1,2],[3]]`
		case "text":
			fields = `,"values":["high"]`
		case "nan":
			fields = `,"values":[[NaN,null],["NA",-Infinity],[1,2]]`
		}
		fmt.Printf(`{"reply_to":%q%s}`+"\n", message.ID, fields)
	}
}

func newLocalRunner(t testing.TB, program domain.Program, directory string) *Runner {
	t.Helper()
	host := new(Host)
	t.Cleanup(host.Close)
	program.Model = "mine"
	program.Timeout = time.Minute
	runner, err := host.NewLocalRunner(program, nil, directory, domain.ForecastTask)
	if err != nil {
		t.Fatal(err)
	}
	return runner
}

func newFakeRunner(t *testing.T) *Runner {
	t.Helper()
	executable, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	definition := domain.ProgramDefinition{Command: []string{executable, fakeProgramArgument}}
	return newLocalRunner(t, domain.Program{ProgramDefinition: definition}, t.TempDir())
}

func newPythonRunner(t testing.TB, source string) *Runner {
	t.Helper()
	testenv.RequirePython(t)
	directory := t.TempDir()
	if err := os.WriteFile(filepath.Join(directory, "model.py"), []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	return newLocalRunner(t, domain.Program{ProgramDefinition: domain.ProgramDefinition{Estimator: "model.py:Model"}}, directory)
}

// fitAndTransform expects a result of the shape of inputs.
func fitAndTransform(ctx context.Context, runner *Runner, fault string, inputs Array) (Array, error) {
	settings := FitSettings{Params: map[string]json.RawMessage{"fault": fmt.Appendf(nil, "%q", fault)}, Seed: domain.NoSeed}
	fitted, err := runner.Fit(ctx, settings, TrainingSet{Inputs: inputs})
	if err != nil {
		return Array{}, err
	}
	defer fitted.ReleaseWorker()
	output := Array{Shape: inputs.Shape, Values: make([]float64, len(inputs.Values))}
	return output, fitted.CallMethod(ctx, MethodTransform, inputs, output)
}

// newRandomMatrix covers the whole range of float64, and is larger than a pipe's buffer.
func newRandomMatrix() Array {
	random := rand.New(rand.NewPCG(1, 2))
	values := []float64{math.Copysign(0, -1), math.SmallestNonzeroFloat64, math.MaxFloat64, 0.1}
	for len(values) < 10_000 {
		if value := math.Float64frombits(random.Uint64()); !math.IsNaN(value) && !math.IsInf(value, 0) {
			values = append(values, value)
		}
	}
	return NewMatrix(len(values)/4, 4, values)
}

const echoModelSource = `
import ctypes, os, sys
print("importing")
class Model:
    def __init__(self, fault): pass
    def fit(self, X):
        print('{"values": [1]}', end="")
        os.write(1, b"\xff from the descriptor")
        if sys.platform != "win32":
            ctypes.CDLL(None).puts(b"from C")
        assert sys.stdin.read() == ""
    def transform(self, X): return X
`

func TestValuesRoundTripExactlyDespitePrinting(t *testing.T) {
	for name, newRunner := range map[string]func(*testing.T) *Runner{
		"text":   newFakeRunner,
		"binary": func(t *testing.T) *Runner { return newPythonRunner(t, echoModelSource) },
	} {
		t.Run(name, func(t *testing.T) {
			expected := newRandomMatrix()
			actual, err := fitAndTransform(t.Context(), newRunner(t), "print", expected)
			if err != nil || !actual.isIdentical(expected) {
				t.Errorf("the values changed; error = %v", err)
			}
		})
	}
}

func TestFaultFailsOnlyItsOwnFit(t *testing.T) {
	runner := newFakeRunner(t)
	inputs := NewMatrix(3, 2, []float64{1, 2, 3, 4, 5, 6})
	for fault, expectedParts := range map[string][]string{
		"error":  {"fit: singular matrix"},
		"exit":   {"exit status 3", "out of memory"},
		"hang":   {"timeout of 50ms", "[models.mine]"},
		"shape":  {"shape (2, 3)", "expected shape (3, 2)"},
		"ragged": {"differ in length"},
		"text":   {`"high"`, "not a number"},
	} {
		if _, err := fitAndTransform(t.Context(), runner, "", inputs); err != nil {
			t.Fatalf("before the fault %s: %v", fault, err)
		}
		if fault == "hang" {
			runner.program.Timeout = 50 * time.Millisecond
		}
		_, err := fitAndTransform(t.Context(), runner, fault, inputs)
		runner.program.Timeout = time.Minute
		for _, part := range expectedParts {
			if err == nil || !strings.Contains(err.Error(), part) || len(err.Error()) > maxTailBytes {
				t.Errorf("fault %s: error = %v; expected a short one with %q", fault, err, part)
			}
		}
	}
	actual, err := fitAndTransform(t.Context(), runner, "nan", inputs)
	if err != nil || slices.IndexFunc(actual.Values, func(value float64) bool { return !math.IsNaN(value) }) != 4 {
		t.Errorf("values = %v, error = %v; expected four NaNs first", actual.Values, err)
	}
}

func TestCancellationStopsTheProgram(t *testing.T) {
	runner := newFakeRunner(t)
	if _, err := fitAndTransform(t.Context(), runner, "", NewMatrix(1, 1, []float64{1})); err != nil {
		t.Fatal(err)
	}
	started := runner.host.workers[0]
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(20*time.Millisecond, cancel)
	_, err := fitAndTransform(ctx, runner, "hang", NewMatrix(1, 1, []float64{1}))
	_, statErr := os.Stat(started.command.Dir)
	if !errors.Is(err, context.Canceled) || !started.hasExited() || statErr == nil {
		t.Errorf("error = %v, exited = %v, directory error = %v", err, started.hasExited(), statErr)
	}
}

const trainingEchoSource = `
class Model:
    def fit(self, X, y):
        self.loss_curve_ = [*X.ravel(), *y]
        X[:] = y[:] = 0
`

// newWindow returns rows of a table whose values depend on the row and on revision.
func newWindow(start, end, columnCount, revision int) TrainingSet {
	var inputs, targets []float64
	for row := start; row < end; row++ {
		for column := range columnCount {
			inputs = append(inputs, float64(10*row+column))
		}
		targets = append(targets, float64(row+revision))
	}
	return TrainingSet{Inputs: NewMatrix(end-start, columnCount, inputs), Targets: NewVector(targets), FirstIndex: start}
}

var noParams = FitSettings{Params: map[string]json.RawMessage{}, Seed: domain.NoSeed}

func TestModelReceivesExactlyItsWindow(t *testing.T) {
	runner := newPythonRunner(t, trainingEchoSource)
	random := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		start := random.IntN(6)
		window := newWindow(start, start+1+random.IntN(8), min(2, random.IntN(12)), random.IntN(5)/4)
		fitted, err := runner.Fit(t.Context(), noParams, window)
		if err != nil {
			t.Fatal(err)
		}
		fitted.ReleaseWorker()
		if expected := slices.Concat(window.Inputs.Values, window.Targets.Values); !slices.Equal(fitted.LossCurve, expected) {
			t.Fatalf("the model received %v; expected %v", fitted.LossCurve, expected)
		}
	}
	if workerCount := len(runner.host.workers); workerCount != 1 {
		t.Errorf("%d workers were started; expected 1", workerCount)
	}
}

func TestRefitSendsOnlyNewRows(t *testing.T) {
	w := new(worker)
	w.omitKeptRows(new(request), newWindow(0, 100, 2, 0))
	message := new(request)
	w.omitKeptRows(message, newWindow(1, 101, 2, 0))
	if !slices.Equal(message.KeptRows, []int{1, 100}) || !slices.Equal(message.inputs.Values, []float64{1000, 1001}) {
		t.Errorf("keep = %v, X = %v; expected [1 100], [1000 1001]", message.KeptRows, message.inputs.Values)
	}
}

func TestStoredProgramNeedsPermission(t *testing.T) {
	program := &domain.Program{Model: "mine", Timeout: time.Minute}
	program.Command = []string{"absent-program", "a b\x1b[2K\u202e"}
	_, err := new(Host).NewStoredRunner(program, domain.ForecastTask).Fit(t.Context(), noParams, newWindow(0, 3, 1, 0))
	const expected = `["absent-program", "a b\x1b[2K\u202e"]`
	if !errors.Is(err, ErrNotAllowed) || !strings.Contains(err.Error(), expected) {
		t.Errorf("error = %v; expected a refusal that shows %s", err, expected)
	}
}

func TestStoredFileStaysInItsDirectory(t *testing.T) {
	parent := t.TempDir()
	for i, name := range []string{"../outside", "a/../../outside", filepath.Join(parent, "outside"), ""} {
		err := writeFiles(filepath.Join(parent, fmt.Sprint(i)), []domain.ProgramFile{{Name: name}})
		if _, statErr := os.Stat(filepath.Join(parent, "outside")); err == nil || statErr == nil {
			t.Errorf("the name %q was accepted", name)
		}
	}
}

func TestLocalProgramHasRelativeNames(t *testing.T) {
	parent := t.TempDir()
	var files []domain.ProgramFile
	for _, name := range []string{"shared.R", "study/main.R", "study/lib/a.R", "study/lib/.env", "study/unused.R"} {
		files = append(files, domain.ProgramFile{Name: name})
	}
	if err := writeFiles(filepath.Join(parent, "project"), files); err != nil {
		t.Fatal(err)
	}
	directory := filepath.Join(parent, "project", "study")
	var declared domain.Program
	declared.Command = []string{filepath.Join(parent, "bin", "Rscript"),
		"--vanilla", filepath.Join(directory, "main.R"), "../shared.R"}
	runner, err := new(Host).NewLocalRunner(declared, []string{"lib"}, directory, domain.ForecastTask)
	if err != nil {
		t.Fatal(err)
	}
	const expected = `model "": the command ["Rscript", "--vanilla", "main.R", "shared.R"], ` +
		`with 3 stored files: ["lib/a.R", "main.R", "shared.R"]`
	if actual := runner.GetProgram().FormatSummary(); !strings.HasPrefix(actual, expected) {
		t.Errorf("program = %s; expected %s", actual, expected)
	}
}

// BenchmarkRefit measures a fit and a prediction of a model that does nothing, on 5000 rows of 8 inputs.
func BenchmarkRefit(b *testing.B) {
	runner := newPythonRunner(b, "class Model:\n def fit(self, X, y): pass\n def predict(self, X): return X[:, 0]\n")
	const windowSize, foldCount = 5000, 1000
	table := newWindow(0, windowSize+foldCount, 8, 0)
	for i := 0; b.Loop(); i = (i + 1) % foldCount {
		fitted, err := runner.Fit(b.Context(), noParams, table.sliceRows(i, i+windowSize))
		if err == nil {
			err = fitted.CallMethod(b.Context(), MethodPredict, table.Inputs.sliceRows(i, i+1), NewVector(make([]float64, 1)))
		}
		if err != nil {
			b.Fatal(err)
		}
		fitted.ReleaseWorker()
	}
}
