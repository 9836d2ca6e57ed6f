package browsertest

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestRegimesReport(t *testing.T) {
	pagePath, _ := writeReport(t, []string{"run", "regimes", "--set", "seed=1..2"})
	t.Run("figure", func(t *testing.T) { openReport(t, pagePath).checkForecastFigure() })
	t.Run("tables", func(t *testing.T) { openReport(t, pagePath).checkTables() })
	t.Run("sweep", func(t *testing.T) { openReport(t, pagePath).checkSweep() })
	t.Run("pdf", func(t *testing.T) { openReport(t, pagePath).checkPDF() })
	t.Run("without JavaScript", func(t *testing.T) { newTab(t, pagePath).checkStaticPage() })
}

func (tab *browserTab) checkForecastFigure() {
	figure := selectFigure("forecast")
	tab.expectTexts(figure+" .legend .best", tab.listTexts(rankingRows+":first-child td:nth-child(2)")...)

	// A double-click isolates the first entry. The bill rate was 5.26 in 1991-09 and 5.04 in 1991-10.
	tab.clickElement(figure+" .legend button", chromedp.ClickCount(2))
	tab.expectTexts(figure+" .legend [aria-pressed=true]", "actual")
	tab.readFirstDate(figure + " .plot")
	tab.expectTexts(visibleTooltip, "1991-09actual5.26")
	tab.runActions(chromedp.KeyEvent(kb.ArrowRight))
	tab.expectTexts(visibleTooltip, "1991-10actual5.04")

	// From mid-1996 the rate stays above 3.8, so the axis loses the low of 1993.
	tab.dragAcross(figure+" .plot", 0.65, 0.99)
	if lowestTick, _ := strconv.ParseFloat(tab.listTexts(figure + " .y-ticks text")[0], 64); lowestTick < 3.8 {
		tab.Errorf("after zooming, the lowest tick is %v", lowestTick)
	}
	tab.clickElement(figure + " .reset")
	tab.clickElement(figure + " .legend button:nth-child(2)")
	tab.expectTexts(figure+" .legend [aria-pressed=false]", "mda_nn")
	tab.expectTexts(figure + " .series[data-name=mda_nn]")

	records := tab.downloadCSV(figure)
	expectedRecord := []string{"us, 1 month ahead, test period", "1991-09-01", "actual", "5.26", "", "", "TB1YR (data's units)"}
	if len(records) != 1+8*93 || !slices.Equal(records[1], expectedRecord) {
		tab.Errorf(
			"the CSV has %d records, the first %q; expected 93 dates of 8 series, the first %q",
			len(records)-1,
			records[1],
			expectedRecord,
		)
	}
}

func (tab *browserTab) checkTables() {
	// As text, 9 would come before 63.
	tab.clickElement(".ranking th button")
	tab.runActions(chromedp.KeyEvent(kb.Enter))
	tab.expectTexts(rankingRows+":nth-child(-n+2) td:first-child", "63", "62")
	tab.clickElement(".ranking .more")
	if rowCount := len(tab.listTexts(rankingRows)); rowCount != 63 {
		tab.Errorf("Show all gave %d rows, expected 63", rowCount)
	}

	// By NumPy, the test mape of ols is 3.392399.
	tab.setValue(rankingFilter, "ols")
	records := tab.downloadCSV(".ranking .table")
	mape, _ := strconv.ParseFloat(records[1][slices.Index(records[0], "mape")], 64)
	if len(records) != 2 || !(math.Abs(mape-3.392399) < 1e-6) {
		tab.Errorf("the CSV is %q, expected the row of ols alone", records)
	}

	compareDescending := func(a, b string) int { return strings.Compare(b, a) }
	tab.clickElement(".benchmark th:nth-child(2) button")
	tab.runActions(chromedp.KeyEvent(kb.Enter))
	if ratios := tab.listTexts(".benchmark td:nth-child(2)"); len(ratios) != 6 || ratios[0] > "1" ||
		!slices.IsSortedFunc(ratios, compareDescending) {
		tab.Errorf("the descending ratios are %q, expected six below 1", ratios)
	}
}

func (tab *browserTab) checkSweep() {
	figure := selectFigure("sweep")
	if header := tab.downloadCSV(figure)[0]; header[1] != "segments" {
		tab.Errorf("the CSV's header is %q, expected the first numeric param, segments, as the position", header)
	}
	tab.setValue(rankingFilter, "label=pure_nn hidden=2")
	tab.setValue(figure+" .select:nth-child(2) select", "epochs")
	tab.expectTexts(figure+" .x-ticks text", "10", "30", "100")
	tab.clickElement(".ranking .clear")
	x, y := tab.scrollToElement(figure + " .plot").getPoint(0.97)
	tab.runActions(chromedp.MouseClickXY(x, y))
	if names := tab.listTexts(selectFigure("losses") + " .legend button"); len(names) != 1 ||
		!strings.HasSuffix(names[0], " pure_nn (epochs=100 hidden=2)") {
		tab.Errorf("a click on the last point selected %q", names)
	}
}

func (tab *browserTab) checkPDF() {
	if _, err := exec.LookPath("pdftotext"); err != nil {
		tab.Skip("pdftotext is not installed")
	}
	pdf, err := chromedp.Run(tab.ctx, chromedp.PrintToPDF())
	if err != nil {
		tab.Fatal(err)
	}
	command := exec.Command("pdftotext", "-layout", "-", "-")
	command.Stdin = bytes.NewReader(pdf)
	text, err := command.Output()
	if err != nil {
		tab.Fatal(err)
	}
	if rows := regexp.MustCompile(`(?m)^\s*\d+ +[a-z_]+ +\d\.\d{3} +\d\.\d{3} `).FindAll(text, -1); len(rows) != 63 {
		tab.Errorf("the PDF has %d rows of the ranking, expected 63", len(rows))
	}
	if headers := regexp.MustCompile(`rank +label +validation +mape +mape_ratio`).FindAll(text, -1); len(headers) != 2 {
		tab.Errorf("the PDF has the ranking's unbroken header %d times, expected once on each of its 2 pages", len(headers))
	}
	for page := range strings.SplitSeq(string(text), "\f") {
		lines := strings.Split(strings.TrimSpace(page), "\n")
		lastLine := strings.ToLower(strings.TrimSpace(lines[len(lines)-1]))
		isLastLine := func(heading string) bool { return strings.ToLower(heading) == lastLine }
		if slices.ContainsFunc(tab.listTexts("h2, h3, h4, .caption"), isLastLine) || strings.HasPrefix(lines[0], "tracker plot") {
			tab.Errorf("the page from %q to %q separates a heading or a command from its content", lines[0], lastLine)
		}
	}
}

func (tab *browserTab) checkStaticPage() {
	if _, err := chromedp.Call(tab.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true}); err != nil {
		tab.Fatal(err)
	}
	tab.runActions(chromedp.Navigate(tab.url))
	rowCount := len(tab.listTexts(rankingRows))
	if figureCount := len(tab.listTexts("figure svg[role=img]")); rowCount != 63 || figureCount != 5 {
		tab.Errorf("there are %d rows and %d figures, expected 63 and 5", rowCount, figureCount)
	}
}

func TestManyHorizons(t *testing.T) {
	pagePath, _ := writeReport(t, []string{"run", "regimes", "--set", "model=ols", "--set", "horizon=1..49"})
	tab := openReport(t, pagePath)
	if rowCount := len(tab.listTexts("#overview tbody tr")); rowCount != 49 {
		t.Errorf("the overview has %d rows, expected 49", rowCount)
	}
	tab.scrollToElement("#overview tbody tr:last-child")
	const headerOffset = `document.querySelector("#overview th").getBoundingClientRect().top -
		document.querySelector("#overview .scroll").getBoundingClientRect().top`
	if offset := evaluateScript[float64](tab, headerOffset); offset < -1 {
		t.Errorf("at the overview's last row, its header is %v pixels out of view", -offset)
	}
	tab.clickElement("#overview tbody tr:last-child .heat a")
	tab.expectTexts(".group > h3", "us, 49 months ahead")
	tab.expectTexts(selectFigure("forecast")+" code", "tracker plot forecast regimes --where horizon=49 -o forecast.pdf")
}

func TestUserTextStaysText(t *testing.T) {
	const markup = "</script><img src=x>"
	const formula = "=1+1"
	directory := t.TempDir()
	data := "date," + markup + "," + formula + ",c\n"
	for year := 1980; year < 2020; year++ {
		data += fmt.Sprintf("%d-12-31,%d,%d,%d\n", year, year%7, year%5, year%11)
	}
	config := "name = 'text'\ntask = 'factors'\n[data.us]\nsource = 'data.csv'\n[[grid]]\nmodel = 'pca'\nbottleneck = [1, 2]\n"
	for name, content := range map[string]string{"data.csv": data, "study.toml": config} {
		if err := os.WriteFile(filepath.Join(directory, name), []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	pagePath, _ := writeReport(t, []string{"run", filepath.Join(directory, "study.toml")})
	tab := openReport(t, pagePath)
	tab.expectTexts(".data td:first-child", markup, formula, "c")
	tab.hoverElement(selectFigure("loadings")+" .plot", 0.5)
	tab.expectTexts(visibleTooltip+" strong", "Series "+formula)
	tab.expectTexts("img")
	tableRecords := tab.downloadCSV(".data")
	figureRecords := tab.downloadCSV(selectFigure("loadings"))
	if actual := []string{tableRecords[1][0], tableRecords[2][0], figureRecords[2][1]}; !slices.Equal(
		actual,
		[]string{markup, "'" + formula, "'" + formula},
	) {
		t.Errorf("the CSV files have %q", actual)
	}
	policy := evaluateScript[string](tab, `document.querySelector("meta[http-equiv]").content`)
	if !strings.HasPrefix(policy, "default-src 'none';") || strings.Contains(policy, "connect-src") {
		t.Errorf("the policy is %q", policy)
	}
}
