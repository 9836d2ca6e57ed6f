package figure

import (
	"cmp"
	"slices"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
)

// minVisibleWidth is the width, in points, within which a line's detail cannot be seen.
const minVisibleWidth = 0.5

// xTransform gives the horizontal page coordinate of a value on the horizontal axis.
type xTransform func(x float64) vg.Length

// decimateLine returns the ends of a line and, of each minVisibleWidth along it, the points that
// keep chooses, in their order. Drawn, the lowest and the highest cover what the
// whole line would.
func (across xTransform) decimateLine(line plotter.XYs, keep ...func(plotter.XYs) plotter.XY) plotter.XYs {
	kept := plotter.XYs{line[0]}
	for from, to := 0, 0; from < len(line); from = to {
		end := across(line[from].X) + minVisibleWidth
		for to++; to < len(line) && across(line[to].X) < end; {
			to++
		}
		for _, choose := range keep {
			kept = append(kept, choose(line[from:to]))
		}
	}
	slices.SortStableFunc(kept, func(a, b plotter.XY) int { return cmp.Compare(a.X, b.X) })
	return slices.Compact(append(kept, line[len(line)-1]))
}

func compareByY(a, b plotter.XY) int           { return cmp.Compare(a.Y, b.Y) }
func findMinPoint(part plotter.XYs) plotter.XY { return slices.MinFunc(part, compareByY) }
func findMaxPoint(part plotter.XYs) plotter.XY { return slices.MaxFunc(part, compareByY) }
