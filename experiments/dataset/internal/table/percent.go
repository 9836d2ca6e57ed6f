package table

import (
	"math"
	"slices"
)

func (c *column) isPercentAt(row int32) bool {
	_, found := slices.BinarySearch(c.percentRows, row)
	return found
}

// checkPercentScale rejects a number without a percent sign, in a series that has such signs, if it
// differs tenfold from the nearest one with a sign: 0.0299 beside 2.99% is in another unit.
func (b *body) checkPercentScale(c *column, seriesRows []int32) error {
	const maxRatio = 10
	isReference := func(row int32) bool {
		value, _ := c.getCell(row)
		return c.isPercentAt(row) && math.Abs(value) > 0
	}
	if len(c.percentRows) == 0 {
		return nil
	}
	first := slices.IndexFunc(seriesRows, isReference)
	if first < 0 {
		return nil
	}
	reference, _ := c.getCell(seriesRows[first])
	for _, row := range seriesRows {
		value, kind := c.getCell(row)
		if isReference(row) {
			reference = value
		} else if ratio := math.Abs(value / reference); kind.IsNumber() && value != 0 && (ratio > maxRatio || ratio < 1.0/maxRatio) {
			return b.cellErrorf(
				c,
				row,
				"%s has no percent sign, but stands beside %s%%, so its unit is unclear; write the whole column in one unit",
				formatNumber(value),
				formatNumber(reference),
			)
		}
	}
	return nil
}
