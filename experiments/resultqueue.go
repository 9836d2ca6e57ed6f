package experiments

import (
	"time"

	"example.com/tracker/internal/domain"
)

const (
	// A crash loses at most the runs of one commitInterval, and of the commit under way.
	commitInterval = 250 * time.Millisecond
	// Computing pauses while this much waits to be saved, which bounds memory.
	maxQueuedBytes = 12 << 20
)

// resultBatch is results on their way to be saved.
type resultBatch struct {
	results   []domain.Result
	byteCount int
	costShare float64 // of all the work
}

type progressCounter struct {
	report    ProgressFunc
	runCount  int
	costShare float64
}

// sendResults sends a job's results in batches, and releases each, so that a
// large job is neither one huge transaction nor held whole until it is saved.
func sendResults(destination chan<- resultBatch, results []domain.Result, costShare float64) {
	var batch resultBatch
	for i := range results {
		batch.results = append(batch.results, results[i])
		batch.byteCount += results[i].EstimateBytes()
		batch.costShare += costShare / float64(len(results))
		results[i] = domain.Result{}
		if batch.byteCount >= maxQueuedBytes || i == len(results)-1 {
			destination <- batch
			batch = resultBatch{}
		}
	}
}

// collectResults queues finished results while the previous batch is being saved.
func collectResults(finished <-chan resultBatch, batches chan<- []domain.Result, progress *progressCounter) {
	ticker := time.NewTicker(commitInterval)
	defer ticker.Stop()
	var queue resultBatch
	isCommitDue := false
	for finished != nil || queue.results != nil {
		input, output := finished, batches
		if queue.byteCount >= maxQueuedBytes {
			input = nil
		} else if queue.results == nil || !isCommitDue && finished != nil {
			output = nil
		}
		select {
		case batch, isOpen := <-input:
			if !isOpen {
				finished = nil
				break
			}
			queue.results = append(queue.results, batch.results...)
			queue.byteCount += batch.byteCount
			progress.runCount += len(batch.results)
			progress.costShare = min(1, progress.costShare+batch.costShare)
			progress.report(progress.runCount, progress.costShare)
			// Committing early leaves little to save at the end.
			isCommitDue = isCommitDue || queue.byteCount >= maxQueuedBytes/4
		case output <- queue.results:
			queue = resultBatch{}
			isCommitDue = false
		case <-ticker.C:
			isCommitDue = true
		}
	}
}
