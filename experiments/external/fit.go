package external

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"example.com/tracker/internal/domain"
)

// TrainingSet is the rows of one fit.
type TrainingSet struct {
	Inputs  Array
	Targets Array // zero in a factor study
	// FirstIndex is the position of the first row in the study. It suggests which
	// rows a worker already has, and the values decide.
	FirstIndex int
}

// FitSettings is what a program is told of a run.
type FitSettings struct {
	Params  map[string]json.RawMessage
	Seed    int64 // or domain.NoSeed
	Horizon int   // 0 in a factor study
}

// Fitted is a model in the memory of a worker, which it occupies until ReleaseWorker.
type Fitted struct {
	LossCurve []float64
	worker    *worker
}

// Fit fits a new model on an idle worker, or on a new one.
func (r *Runner) Fit(ctx context.Context, settings FitSettings, training TrainingSet) (*Fitted, error) {
	w, err := r.acquireWorker(ctx)
	if err != nil {
		return nil, err
	}
	message := &request{
		Method:  methodFit,
		Params:  settings.Params,
		Horizon: settings.Horizon,
		inputs:  training.Inputs,
		targets: training.Targets,
	}
	if settings.Seed != domain.NoSeed {
		message.Seed = &settings.Seed
	}
	if w.hasOption(optionKeep) {
		w.omitKeptRows(message, training)
	}
	w.output.takeLines() // those are of earlier fits
	response, err := w.sendRequest(ctx, message)
	if err != nil {
		w.training = TrainingSet{} // the program may have failed before it stored the rows
		r.host.releaseWorker(w)
		return nil, err
	}
	return &Fitted{LossCurve: response.LossCurve.Values, worker: w}, nil
}

// omitKeptRows removes the leading rows that the previous fit had, and records the rows of this one.
func (w *worker) omitKeptRows(message *request, training TrainingSet) {
	previous := &w.training
	if start, keptCount := previous.findSharedRows(training); keptCount > 0 {
		message.KeptRows = []int{start, start + keptCount}
		added := training.sliceRows(keptCount, training.Inputs.getRowCount())
		message.inputs = added.Inputs
		message.targets = added.Targets
	}
	previous.FirstIndex = training.FirstIndex
	previous.Inputs.copyFrom(training.Inputs)
	previous.Targets.copyFrom(training.Targets)
}

// findSharedRows returns the range of the receiver's rows with which next starts.
func (t *TrainingSet) findSharedRows(next TrainingSet) (start, rowCount int) {
	if t.Inputs.Shape == nil {
		return 0, 0
	}
	start = next.FirstIndex - t.FirstIndex
	rowCount = min(t.Inputs.getRowCount()-start, next.Inputs.getRowCount())
	if start < 0 || rowCount <= 0 {
		return 0, 0
	}
	kept := t.sliceRows(start, start+rowCount)
	leading := next.sliceRows(0, rowCount)
	if !kept.Inputs.isIdentical(leading.Inputs) || !kept.Targets.isIdentical(leading.Targets) {
		return 0, 0
	}
	return start, rowCount
}

func (t *TrainingSet) sliceRows(start, end int) TrainingSet {
	rows := TrainingSet{Inputs: t.Inputs.sliceRows(start, end), FirstIndex: t.FirstIndex + start}
	if t.Targets.Shape != nil {
		rows.Targets = t.Targets.sliceRows(start, end)
	}
	return rows
}

// CallMethod applies the model to inputs, and copies the result to output, whose shape it must have.
func (f *Fitted) CallMethod(ctx context.Context, method Method, inputs, output Array) error {
	response, err := f.worker.sendRequest(ctx, &request{Method: method, inputs: inputs})
	switch {
	case err != nil:
		return err
	case response.Values == nil:
		return f.worker.addOutput(fmt.Errorf("%s: the reply has no values", method))
	case !response.Values.hasShape(output.Shape):
		return f.worker.addOutput(fmt.Errorf("%s returned an array of shape %s for X of shape %s; expected shape %s",
			method, formatShape(response.Values.Shape), formatShape(inputs.Shape), formatShape(output.Shape)))
	}
	copy(output.Values, response.Values.Values)
	return nil
}

func formatShape(shape []int) string {
	return "(" + strings.ReplaceAll(strings.Trim(fmt.Sprint(shape), "[]"), " ", ", ") + ")"
}

// GetEnvironment returns the versions of the interpreter and libraries, as the program reports them.
func (f *Fitted) GetEnvironment() string {
	return fmt.Sprintf("%.*s", maxTailBytes, f.worker.startReply.Environment)
}

// ReleaseWorker frees the worker for another fit. It is the last call.
func (f *Fitted) ReleaseWorker() { f.worker.runner.host.releaseWorker(f.worker) }
