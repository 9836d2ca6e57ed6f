package figure

import "slices"

// AppendPanels adds another figure's panels, each with titlePrefix before its title.
func (f *Figure) AppendPanels(other Figure, titlePrefix string) {
	for _, panel := range other.Panels {
		f.Panels = append(f.Panels, panel.withTitlePrefix(titlePrefix))
	}
}

// SplitIntoPages returns the figure itself if Write accepts its number of panels,
// and otherwise figures that each fit a page.
func (f Figure) SplitIntoPages() (pages []Figure) {
	const panelsPerPage = 8
	if len(f.Panels) <= maxPanelCount {
		return []Figure{f}
	}
	for panels := range slices.Chunk(f.Panels, panelsPerPage) {
		page := f
		page.Panels = panels
		pages = append(pages, page)
	}
	return pages
}

func (c Chart) withTitlePrefix(prefix string) Panel {
	c.Title = prefix + c.Title
	return c
}

func (h HeatMap) withTitlePrefix(prefix string) Panel {
	h.Title = prefix + h.Title
	return h
}

func (f Surface) withTitlePrefix(prefix string) Panel {
	f.Title = prefix + f.Title
	return f
}
