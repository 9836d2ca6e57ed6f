package external

import (
	"strings"
	"sync"
)

// Limits on the output that a message quotes.
const (
	maxTailBytes = 2000
	maxTailLines = 12
)

// outputTail keeps the end of what a program prints. It is safe for concurrent use.
type outputTail struct {
	mutex   sync.Mutex
	content []byte
}

// Write implements io.Writer.
func (t *outputTail) Write(output []byte) (int, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.content = append(t.content, output[max(0, len(output)-maxTailBytes):]...)
	t.content = t.content[max(0, len(t.content)-maxTailBytes):]
	return len(output), nil
}

// takeLines returns the last lines, and empties the tail.
func (t *outputTail) takeLines() []string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	text := strings.ToValidUTF8(string(t.content), "")
	t.content = nil
	lines := strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
	return lines[max(0, len(lines)-maxTailLines):]
}
