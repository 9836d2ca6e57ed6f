package config

import (
	"context"
	"fmt"

	"example.com/tracker/experiments/dataset"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/timeseries"
)

// SourceOpener reads sources, and each only once for all the data sets that share it.
type SourceOpener struct {
	FetchOptions dataset.Options // Refresh and Progress, for downloads
	// PreloadedSource, if set, is the source of every data set.
	PreloadedSource *dataset.Source

	sourceCache map[string]*dataset.Source
}

// OpenSource reads the data set's sources.
func (o *SourceOpener) OpenSource(ctx context.Context, d Data) (*dataset.Source, error) {
	if o.PreloadedSource != nil {
		return o.PreloadedSource, nil
	}
	return o.openSources(ctx, d.SourceSettings)
}

// OpenPanelSource reads a panel's sources, aggregated to the study's frequency.
func (o *SourceOpener) OpenPanelSource(
	ctx context.Context,
	panel Panel,
	frequency timeseries.Frequency,
) (*dataset.Source, error) {
	panel.Options.Frequency = frequency
	return o.openSources(ctx, panel.SourceSettings)
}

func (o *SourceOpener) openSources(ctx context.Context, d SourceSettings) (_ *dataset.Source, err error) {
	if o.sourceCache == nil {
		o.sourceCache = map[string]*dataset.Source{}
	}
	key := fmt.Sprintf("%q %#v", d.Sources, d.Options)
	options := d.Options
	options.Refresh = o.FetchOptions.Refresh
	options.Progress = o.FetchOptions.Progress
	if o.sourceCache[key] == nil {
		o.sourceCache[key], err = dataset.OpenSource(ctx, d.Sources, options)
	}
	return o.sourceCache[key], err
}

// LoadedData is a data set that has been read, with notes for the user on what was assumed or left out.
type LoadedData struct {
	Ref   domain.DatasetRef
	Data  *domain.Dataset
	Notes []string
}
