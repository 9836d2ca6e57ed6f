package external

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	// maxLineBytes limits a reply.
	maxLineBytes = 256 << 20
	// minImportTimeout keeps a short timeout from failing the import of a large Python library.
	minImportTimeout = time.Minute
	// stderrDelay lets the output that preceded an error reply arrive through its own pipe.
	stderrDelay = 10 * time.Millisecond
)

// worker is a process that has answered start. One goroutine uses it at a time.
type worker struct {
	*process
	runner     *Runner
	reader     *bufio.Reader
	lineBuffer []byte
	startReply reply
	// training is a copy of the rows of the previous fit, if the program keeps them.
	training TrainingSet
}

func (r *Runner) startWorker(ctx context.Context) (*worker, error) {
	started, err := r.startProcess()
	if err != nil {
		return nil, err
	}
	w := &worker{process: started, runner: r, reader: bufio.NewReaderSize(started.stdout, 64<<10)}
	startReply, err := w.sendRequest(ctx, &request{Method: methodStart, Protocol: protocolVersion, Task: r.task})
	if err != nil {
		w.stopProgram()
		return nil, err
	}
	w.startReply = *startReply
	return w, nil
}

func (w *worker) hasOption(option string) bool { return slices.Contains(w.startReply.Options, option) }

func (w *worker) getTimeout(method Method) time.Duration {
	if method == methodStart && w.runner.program.Estimator != "" {
		return max(w.runner.program.Timeout, minImportTimeout)
	}
	return w.runner.program.Timeout
}

// sendRequest returns the program's reply. After any error but one that the program reports, it has exited.
func (w *worker) sendRequest(ctx context.Context, message *request) (*reply, error) {
	message.ID = rand.Text()
	var err error
	if w.lineBuffer, err = message.appendLine(w.lineBuffer[:0], w.hasOption(optionBinary)); err != nil {
		return nil, err
	}
	timeout := w.getTimeout(message.Method)
	requestCtx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	cancelKill := context.AfterFunc(requestCtx, w.killProgram)

	// Writing and reading are concurrent, since the program may print before it reads.
	written := make(chan struct{})
	go func() {
		_, _ = w.stdin.Write(w.lineBuffer) // if this fails, no reply comes
		close(written)
	}()
	response, err := w.readReply(message.ID)
	if err != nil {
		w.stopProgram()
	}
	<-written
	if isKilled := !cancelKill(); isKilled {
		w.stopProgram()
		err = fmt.Errorf("no reply within the timeout of %s; if the model needs longer, raise timeout in [models.%s]",
			timeout, w.runner.program.Model)
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, errNoReply):
		err = fmt.Errorf("%w (%s)", err, w.command.ProcessState)
	case err == nil && response.Error != "":
		time.Sleep(stderrDelay)
		err = fmt.Errorf("%.*s", maxTailBytes, response.Error)
	case err == nil:
		return response, nil
	}
	return nil, w.addOutput(fmt.Errorf("%s: %w", message.Method, err))
}

var errNoReply = errors.New("the program ended without a reply")

// readReply treats every other line as printed output.
func (w *worker) readReply(id string) (*reply, error) {
	for {
		line, readErr := w.readLine()
		response, err := parseReply(line, id)
		switch {
		case err != nil:
			return nil, err
		case response == nil:
			_, _ = w.output.Write(line)
		case response.LossCurve.readBinary(w.reader) != nil || response.Values.readBinary(w.reader) != nil:
			return nil, errNoReply
		default:
			return response, nil
		}
		if readErr != nil {
			return nil, errNoReply
		}
	}
}

// readLine returns a line of more than maxLineBytes in parts.
func (w *worker) readLine() (line []byte, _ error) {
	for len(line) < maxLineBytes {
		part, err := w.reader.ReadSlice('\n')
		line = append(line, part...)
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
	return line, nil
}

// addOutput appends the end of the program's output to an error.
func (w *worker) addOutput(err error) error {
	lines := w.output.takeLines()
	if len(lines) == 0 {
		return err
	}
	// The reason is stored, and should not differ between two workers.
	text := strings.ReplaceAll(strings.Join(lines, "\n  "), w.command.Dir, ".")
	return fmt.Errorf("%w\nThe program's output ended with:\n  %s", err, text)
}
