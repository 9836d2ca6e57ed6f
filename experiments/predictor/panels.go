package predictor

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"example.com/tracker/experiments/backtest/forecastdata"
	"example.com/tracker/experiments/config"
	"example.com/tracker/experiments/dataset"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/usererror"
)

// readPanels also returns the sources in which no panel was found.
func (p *Predictor) readPanels(
	ctx context.Context, panels []domain.Panel, sources []string, options dataset.Options,
) (newPanels []forecastdata.NewPanel, otherSources []string, _ error) {
	otherSources = slices.Clone(sources)
	options.Frequency = p.Data.Table.Frequency
	for _, panel := range panels {
		panelOptions := options
		var configuredNames []string
		index := slices.IndexFunc(p.dataConfig.Panels, func(other config.Panel) bool { return other.Name == panel.Name })
		if index >= 0 {
			panelConfig := p.dataConfig.Panels[index]
			panelOptions.Aggregate = panelConfig.Options.Aggregate
			panelOptions.FileOptions = panelConfig.Options.GetCodeOptions().WithDefaults(options.FileOptions)
			for _, source := range panelConfig.Sources {
				configuredNames = append(configuredNames, filepath.Base(source))
			}
		}
		newPanel, err := readUnambiguousPanel(ctx, panel, sources, configuredNames, panelOptions)
		if err != nil {
			return nil, nil, err
		}
		newPanels = append(newPanels, newPanel)
		p.Notes = append(p.Notes, newPanel.Notes...)
		otherSources = slices.DeleteFunc(otherSources, func(source string) bool {
			return slices.Contains(newPanel.Sources, source)
		})
	}
	return newPanels, otherSources, nil
}

// readUnambiguousPanel reads a panel from the sources, whatever their order. If several have its
// series, as the curves of two countries do, it takes the one whose file name is in configuredNames.
func readUnambiguousPanel(
	ctx context.Context, panel domain.Panel, sources, configuredNames []string, options dataset.Options,
) (forecastdata.NewPanel, error) {
	firstMatch, err := forecastdata.ReadNewPanel(ctx, panel, sources, options)
	if err != nil || len(firstMatch.Sources) == len(sources) {
		return firstMatch, err
	}
	reversedSources := slices.Clone(sources)
	slices.Reverse(reversedSources)
	lastMatch, err := forecastdata.ReadNewPanel(ctx, panel, reversedSources, options)
	if err != nil || slices.Equal(firstMatch.Sources, lastMatch.Sources) {
		return firstMatch, err
	}
	namedSources := sliceutil.Filter(sources, func(source string) bool {
		return slices.Contains(configuredNames, filepath.Base(source))
	})
	if len(namedSources) == 1 {
		return forecastdata.ReadNewPanel(ctx, panel, namedSources, options)
	}
	return firstMatch, usererror.Errorf(
		"%s and %s both have the series of panel %s; give only the panel's file its name in the config, %s",
		firstMatch.Sources[0], lastMatch.Sources[0], panel.Name, strings.Join(configuredNames, " or "))
}
