package browsertest

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

const (
	dataDirectory  = repositoryRoot + "/../shared/data"
	rankingRows    = ".ranking .table tbody tr"
	rankingFilter  = ".ranking input[type=search]"
	rankingStatus  = ".ranking output"
	visibleTooltip = ".tooltip:not([hidden])"
)

var threeCurveSources = map[string]string{
	"data.us.source": "us-treasury/yield-curve-rates-1990-2021.csv",
	"data.uk.source": "derived/uk-forward.csv",
	"data.jp.source": "japan-mof/jgbcme_all.csv",
}

// sourcesByStudy gives the files in dataDirectory that replace a study's sources, by config key.
var sourcesByStudy = map[string]map[string]string{
	"currencies":                 threeCurveSources,
	"factors_walk_forward_daily": threeCurveSources,
	"diebold_li":                 {"data.us.source": "diebold-li/FBFitted.txt"},
	"short_rates":                {"data.us.source": "federal-reserve/FRB_H15.csv"},
	"bond_returns": {
		"data.cp.source":              "diebold-li/FBFitted.txt",
		"data.us.source":              "liu-wu/LW_monthly.xlsx",
		"data.us.panels.macro.source": "fred/fred-md.csv",
	},
}

// buildRunCommand returns the command that runs a shipped study with few seeds, epochs and refits.
func buildRunCommand(t *testing.T, configPath, name string) []string {
	t.Helper()
	config, err := os.ReadFile(configPath)
	if err != nil {
		t.Fatal(err)
	}
	command := []string{"run", name}
	for key, value := range map[string]string{"seed": "1..2", "epochs": "2", "refit_every": "1000"} {
		if regexp.MustCompile(`(?m)^` + key + ` =`).Match(config) {
			command = append(command, "--set", key+"="+value)
		}
	}
	for key, file := range sourcesByStudy[name] {
		path, err := filepath.Abs(filepath.Join(dataDirectory, file))
		if _, statErr := os.Stat(path); err != nil || statErr != nil {
			t.Skip("the publishers' files are absent")
		}
		command = append(command, "--set", key+"="+path)
	}
	if sourcesByStudy[name] == nil && regexp.MustCompile(`(?m)^source = .*"(treasury|fred|mof|boe|ecb):`).Match(config) {
		t.Fatalf("%s would download its data; add it to sourcesByStudy", name)
	}
	return command
}

func TestEveryShippedStudy(t *testing.T) {
	configPaths, err := filepath.Glob(repositoryRoot + "/configs/*.toml")
	if err != nil || len(configPaths) == 0 {
		t.Fatalf("found the configs %v, with the error %v", configPaths, err)
	}
	for _, configPath := range configPaths {
		name := strings.TrimSuffix(filepath.Base(configPath), ".toml")
		t.Run(name, func(t *testing.T) {
			pagePath, _ := writeReport(t, buildRunCommand(t, configPath, name))
			tab := openReport(t, pagePath)
			tab.checkGroupSelector()
			tab.checkEveryTooltip()
			tab.checkZoom()
			tab.checkSelection()
			tab.checkFilter()
			tab.checkPrintLayout()
			tab.checkPhoneLayout()
		})
	}
}

// checkGroupSelector leaves the last group selected.
func (tab *browserTab) checkGroupSelector() {
	titles := evaluateScript[[]string](tab, `[...document.querySelectorAll(".group")].map((e) => e.dataset.title)`)
	tab.expectTexts(".group > h3", titles[0])
	if len(titles) > 1 {
		tab.setValue("#group-selector select", titles[len(titles)-1])
		tab.expectTexts(".group > h3", titles[len(titles)-1])
	}
}

// checkEveryTooltip hovers over the first panel of every figure.
func (tab *browserTab) checkEveryTooltip() {
	names := evaluateScript[[]string](
		tab,
		`[...document.querySelectorAll("figure")].filter((e) => e.checkVisibility()).map((e) => e.dataset.name)`,
	)
	if len(names) < 3 {
		tab.Errorf("the figures are %v, expected at least 3", names)
	}
	for _, name := range names {
		if slices.ContainsFunc(
			tab.listTexts(selectFigure(name)+" .panel-title"),
			func(title string) bool { return strings.HasPrefix(title, "No ") },
		) {
			continue
		}
		tab.hoverElement(selectFigure(name)+" .plot", 0.6)
		values := tab.listTexts(selectFigure(name) + " " + visibleTooltip + " b")
		if len(values) == 0 || !strings.ContainsAny(values[0], "0123456789") {
			tab.Errorf("the tooltip of %s has the values %q", name, values)
		}
	}
}

// readFirstDate returns the first date that a chart shows, through the keyboard.
func (tab *browserTab) readFirstDate(plotSelector string) string {
	evaluateScript[bool](tab, `!![...document.querySelectorAll(%s)].find((e) => e.checkVisibility()).focus()`, plotSelector)
	tab.runActions(chromedp.KeyEvent(kb.Home))
	return strings.Join(tab.listTexts(plotSelector+":focus "+visibleTooltip+" strong"), "")
}

func (tab *browserTab) checkZoom() {
	figure := ":is(" + selectFigure("forecast") + ", " + selectFigure("surface") + ")"
	firstDate := tab.readFirstDate(figure + " .plot")
	tab.dragAcross(figure+" .plot", 0.5, 0.9)
	if zoomedDate := tab.readFirstDate(figure + " .plot"); firstDate == "" || zoomedDate <= firstDate {
		tab.Errorf("a drag moved the first date from %q to %q", firstDate, zoomedDate)
	}
	tab.clickElement(figure + " .reset")
	if resetDate := tab.readFirstDate(figure + " .plot"); resetDate != firstDate {
		tab.Errorf("Reset gave the first date %q, expected %q", resetDate, firstDate)
	}
}

func (tab *browserTab) checkSelection() {
	const overlays = ".explorer :is([data-name=forecasts], [data-name=losses]) .series[data-name^='#']"
	tab.clickElement(".ranking .clear")
	tab.expectTexts(overlays)
	tab.clickElement(".ranking td input:enabled")
	rank := tab.listTexts(".ranking td:has(input:checked)")
	names := evaluateScript[[]string](
		tab,
		`[...document.querySelectorAll(%s)].filter((e) => e.checkVisibility()).map((e) => e.dataset.name)`,
		overlays,
	)
	if len(rank) != 1 || len(names) == 0 || !strings.HasPrefix(names[0], "#"+rank[0]+" ") {
		tab.Errorf("selecting the rank %v overlays %q", rank, names)
	}
}

func (tab *browserTab) checkFilter() {
	label := tab.listTexts(rankingRows + " td:nth-child(2)")[0]
	tab.setValue(rankingFilter, "label != "+label)
	if labels := tab.listTexts(rankingRows + " td:nth-child(2)"); len(labels) == 0 || slices.Contains(labels, label) {
		tab.Errorf("label != %s keeps %v", label, labels)
	}
	tab.setValue(rankingFilter, "rank<=2")
	tab.expectTexts(rankingRows+" td:first-child", "1", "2")
	tab.setValue(rankingFilter, "")
}

var configurationCountPattern = regexp.MustCompile(`(\d+) configurations? tried`)

// checkPrintLayout applies the print styles at the width of A4 paper within its margins.
func (tab *browserTab) checkPrintLayout() {
	const printableWidth = 695
	tab.runActions(chromedp.EmulateViewport(printableWidth, viewportHeight))
	tab.emulateMedia("print")
	evaluateScript[bool](tab, `dispatchEvent(new Event("beforeprint"))`)
	expectedRowCount := 0
	for _, match := range configurationCountPattern.FindAllStringSubmatch(strings.Join(tab.listTexts(".ranking .notes"), " "), -1) {
		count, _ := strconv.Atoi(match[1])
		expectedRowCount += count
	}
	if rowCount := len(tab.listTexts(rankingRows)); rowCount == 0 || rowCount != expectedRowCount {
		tab.Errorf("printing has %d rows of the rankings, expected %d", rowCount, expectedRowCount)
	}
	tab.expectTexts(".group.unselected figure:not(:has(.plot svg *))")
	tab.checkPageWidth(printableWidth)
	if undefined := regexp.MustCompile(`\b(NaN|Inf|Infinity|undefined)\b`).FindString(strings.Join(tab.listTexts("table, svg, .lead"), " ")); undefined != "" {
		tab.Errorf("the page has %q", undefined)
	}
	tab.emulateMedia("screen")
	evaluateScript[bool](tab, `dispatchEvent(new Event("afterprint"))`)
}

func (tab *browserTab) checkPageWidth(maxWidth int) {
	tab.Helper()
	if width := evaluateScript[int](tab, `document.documentElement.scrollWidth`); width > maxWidth {
		tab.Errorf("the page is %d pixels wide, expected at most %d", width, maxWidth)
	}
}

func (tab *browserTab) checkPhoneLayout() {
	tab.runActions(chromedp.EmulateViewport(phoneWidth, viewportHeight, chromedp.EmulateTouch))
	tab.waitUntil(`[...document.querySelectorAll(".plot > svg")].find((e) => e.checkVisibility()).viewBox.baseVal.width < 390`)
	tab.checkPageWidth(phoneWidth)
	if errorCell := tab.scrollToElement(rankingRows + " td:nth-child(3)"); errorCell.X+errorCell.Width > phoneWidth {
		tab.Errorf("the ranking's first error ends at %v pixels", errorCell.X+errorCell.Width)
	}
	evaluateScript[bool](tab, `!document.querySelectorAll(".ranking .scroll").forEach((e) => e.scrollLeft = 9999)`)
	if labelCell := tab.scrollToElement(rankingRows + " td:nth-child(2)"); labelCell.X < 0 {
		tab.Errorf("the label scrolled away, to %v pixels", labelCell.X)
	}
	tab.runActions(chromedp.TapXY(tab.scrollToElement(".group .plot").getPoint(0.5)))
	if len(tab.listTexts(".group "+visibleTooltip)) != 1 {
		tab.Error("a tap shows no tooltip")
	}
}
