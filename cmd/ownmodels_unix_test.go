//go:build unix

package cmd

import (
	"io"
	"os"
	"syscall"
	"testing"
	"time"
)

const hangingModelConfig = `task = "factors"
data.us = { source = "builtin:us-curve", columns = ["1Y", "2Y", "5Y", "10Y"] }
models.hang.command = ["sh", "-c", 'trap "" INT TERM; exec 3> "$FIFO"; sleep 60 & sleep 60']
grid = [{ model = "hang" }]
`

// The model and its child hold a FIFO open, so it reaches its end once both have exited.
func TestNoModelProcessOutlivesTracker(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		w := newWorkspace(t)
		w.environment = append(w.environment, "FIFO="+w.getPath("fifo"))
		w.requireNoError(syscall.Mkfifo(w.getPath("fifo"), 0o600))
		w.requireNoError(os.WriteFile(w.getPath("hang.toml"), []byte(hangingModelConfig), 0o600))
		tracker := w.newCommand("tracker", "run", "hang.toml", "--jobs", "1")
		w.requireNoError(tracker.Start())
		exited := make(chan error)
		go func() {
			_ = tracker.Wait() // reports the signal
			// If the model never started, this ends the wait in os.Open.
			exited <- os.WriteFile(w.getPath("fifo"), nil, 0o600)
		}()
		fifo, err := os.Open(w.getPath("fifo"))
		w.requireNoError(err)
		w.requireNoError(tracker.Process.Signal(signal))
		w.requireNoError(<-exited)
		_ = fifo.SetReadDeadline(time.Now().Add(20 * time.Second)) // not supported on macOS
		if _, err := io.ReadAll(fifo); err != nil {
			t.Errorf("after %v, a process of the model is still running: %v", signal, err)
		}
		w.requireNoError(fifo.Close())
	}
}
