// Package gcballast postpones the first garbage collections. Import it for that effect.
//
// Go first collects at a heap of 4 MB, which the initialisation of libraries nearly fills, so a
// short command would spend a tenth of its CPU time on collections that free little.
package gcballast

const ballastBytes = 24 << 20

// ballast counts as live heap. It is never written, so it occupies no physical memory,
// and it lets the heap hold at most its own size in further garbage.
var ballast []byte //nolint:unused // It only has to stay reachable.

func init() { ballast = make([]byte, ballastBytes) }
