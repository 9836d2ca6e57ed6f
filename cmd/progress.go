package cmd

import (
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"
)

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// startRunProgress returns a function that reports how far total runs have come, and
// one that ends the report. A terminal gets a bar; a log gets a line now and then.
func (a *app) startRunProgress(total int) (report func(runCount int, share float64), finish func()) {
	start := time.Now()
	formatProgress := func(runCount int, share float64) string {
		elapsed := time.Since(start)
		if elapsed < time.Second { // too early to estimate the rate
			return fmt.Sprintf("%d/%d runs", runCount, total)
		}
		remaining := time.Duration(float64(elapsed) * (1 - share) / share).Round(time.Second)
		return fmt.Sprintf("%d/%d runs, %.1f runs/s, %v left", runCount, total, float64(runCount)/elapsed.Seconds(), remaining)
	}
	if !isTerminal(a.stderr) {
		var last time.Time
		return func(runCount int, share float64) {
			if time.Since(last) >= 5*time.Second {
				last = time.Now()
				a.printNotef("%s", formatProgress(runCount, share))
			}
		}, func() {}
	}
	const stepCount = 1000
	var status atomic.Pointer[string]
	status.Store(new(fmt.Sprintf("0/%d runs", total)))
	bars := mpb.New(mpb.WithOutput(a.stderr), mpb.WithWidth(30))
	bar := bars.AddBar(stepCount+1, mpb.AppendDecorators(decor.Any(func(decor.Statistics) string { return *status.Load() })))
	report = func(runCount int, share float64) {
		status.Store(new(formatProgress(runCount, share)))
		bar.SetCurrent(int64(share * stepCount))
	}
	finish = func() {
		bar.Abort(true)
		bars.Wait()
	}
	return report, finish
}

func (a *app) startDownloadProgress(name string, size int64, body io.Reader) io.ReadCloser {
	if !isTerminal(a.stderr) {
		a.printNotef("Downloading %s", name)
		return io.NopCloser(body)
	}
	bars := mpb.New(mpb.WithOutput(a.stderr), mpb.WithWidth(30))
	bar := bars.AddBar(size, mpb.PrependDecorators(decor.Name(name)), mpb.AppendDecorators(decor.CurrentKibiByte("% .1f")))
	return downloadBar{body: body, bars: bars, bar: bar}
}

type downloadBar struct {
	body io.Reader
	bars *mpb.Progress
	bar  *mpb.Bar
}

func (d downloadBar) Read(p []byte) (int, error) {
	n, err := d.body.Read(p)
	d.bar.IncrBy(n)
	return n, err
}

func (d downloadBar) Close() error {
	d.bar.Abort(true)
	d.bars.Wait()
	return nil
}
