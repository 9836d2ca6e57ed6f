package browsertest

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"example.com/tracker/cmd"
)

const (
	repositoryRoot = "../.."
	desktopWidth   = 1400
	phoneWidth     = 390
	viewportHeight = 900
	pageTimeout    = 3 * time.Minute
)

// browserContext belongs to the browser that all tests share. It is nil if there is none.
var browserContext context.Context

func TestMain(m *testing.M) {
	names := []string{"chromium", "chromium-browser", "google-chrome"}
	index := slices.IndexFunc(names, func(name string) bool {
		_, err := exec.LookPath(name)
		return err == nil
	})
	if index >= 0 {
		// chromedp creates a temporary profile, and turns the sandbox off for root only.
		options := []chromedp.ExecAllocatorOption{chromedp.ExecPath(names[index])}
		for _, flag := range []string{"headless", "disable-gpu", "disable-quic", "no-first-run", "hide-scrollbars",
			"disable-background-networking", "disable-component-update", "disable-sync"} {
			options = append(options, chromedp.Flag(flag, true))
		}
		// Fewer processes take less time to start.
		options = append(options, chromedp.Flag("process-per-site", true), chromedp.Flag("in-process-gpu", true),
			chromedp.Flag("disable-features", "SpareRendererForSitePerProcess,WebUIOmniboxPopup,WebUIOmniboxAimPopup"))
		allocatorContext, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
		defer stopAllocator()
		var stopBrowser context.CancelFunc
		browserContext, stopBrowser = chromedp.NewContext(allocatorContext)
		defer stopBrowser()
		if err := chromedp.Do(browserContext, chromedp.Navigate("about:blank")); err != nil {
			panic(err)
		}
	}
	m.Run()
}

// writeReport runs commands on a new tracker file, and returns the paths of its report and of that file.
func writeReport(t *testing.T, commands ...[]string) (pagePath, databasePath string) {
	t.Helper()
	if browserContext == nil {
		t.Skip("Chromium is not installed")
	}
	directory := t.TempDir()
	pagePath = filepath.Join(directory, "study.html")
	databasePath = filepath.Join(directory, "tracker.db")
	for _, arguments := range append(commands, []string{"report", "-o", pagePath}) {
		runTracker(t, databasePath, arguments...)
	}
	return pagePath, databasePath
}

func runTracker(t *testing.T, databasePath string, arguments ...string) {
	t.Helper()
	schema, err := os.ReadFile(filepath.Join(repositoryRoot, "schema.sql"))
	if err != nil {
		t.Fatal(err)
	}
	assets := cmd.Assets{Schema: string(schema), Configs: os.DirFS(repositoryRoot)}
	if exitCode := cmd.Main(append([]string{"tracker", "--db", databasePath}, arguments...), assets); exitCode != 0 {
		t.Fatalf("tracker %v exited with %d", arguments, exitCode)
	}
}

// browserTab is a report in the browser. At the end of its test, it must have requested nothing and logged nothing.
type browserTab struct {
	*testing.T
	ctx context.Context
	url string

	mutex           sync.Mutex
	requestedURLs   []string
	consoleMessages []string
}

func newTab(t *testing.T, pagePath string) *browserTab {
	tab := &browserTab{T: t, url: (&url.URL{Scheme: "file", Path: pagePath}).String()}
	ctx, closeTab := chromedp.NewContext(browserContext, chromedp.WithListener(tab.recordEvent))
	t.Cleanup(closeTab)
	var cancelTimeout context.CancelFunc
	tab.ctx, cancelTimeout = context.WithTimeout(ctx, pageTimeout)
	t.Cleanup(cancelTimeout)
	t.Cleanup(tab.checkEvents)
	return tab
}

// openReport returns a tab in which the page's script has finished its start-up.
func openReport(t *testing.T, pagePath string) *browserTab {
	t.Helper()
	tab := newTab(t, pagePath)
	tab.runActions(chromedp.EmulateViewport(desktopWidth, viewportHeight), chromedp.Navigate(tab.url))
	tab.waitUntil(`document.documentElement.classList.contains("ready")`)
	return tab
}

func (tab *browserTab) recordEvent(event any) {
	tab.mutex.Lock()
	defer tab.mutex.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		tab.requestedURLs = append(tab.requestedURLs, e.Request.URL)
	case *runtime.EventExceptionThrown:
		tab.consoleMessages = append(tab.consoleMessages, e.ExceptionDetails.Exception.Description)
	case *runtime.EventConsoleAPICalled:
		tab.consoleMessages = append(tab.consoleMessages, "a call of the console")
	case *log.EventEntryAdded: // such as a violation of the page's policy
		tab.consoleMessages = append(tab.consoleMessages, e.Entry.Text)
	}
}

func (tab *browserTab) checkEvents() {
	tab.mutex.Lock()
	defer tab.mutex.Unlock()
	for _, requestedURL := range tab.requestedURLs {
		if requestedURL != tab.url && requestedURL != "data:," {
			tab.Errorf("the browser requested %s", requestedURL)
		}
	}
	if tab.consoleMessages != nil {
		tab.Errorf("the console has %q", tab.consoleMessages)
	}
}

func (tab *browserTab) runActions(actions ...chromedp.Action[chromedp.Void]) {
	tab.Helper()
	if err := chromedp.Do(tab.ctx, actions...); err != nil {
		tab.Fatal(err)
	}
}

// evaluateScript returns the value of an expression, in which each %s is the JSON of an argument.
func evaluateScript[T any](tab *browserTab, expression string, arguments ...string) T {
	tab.Helper()
	for _, argument := range arguments {
		quoted, _ := json.Marshal(argument)
		expression = strings.Replace(expression, "%s", string(quoted), 1)
	}
	value, err := chromedp.Run(tab.ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	if err != nil {
		tab.Fatalf("%s: %v", expression, err)
	}
	return value
}

func (tab *browserTab) waitUntil(condition string) {
	tab.Helper()
	for !evaluateScript[bool](tab, condition) {
		time.Sleep(20 * time.Millisecond)
	}
}

// listTexts returns the text of each visible element that matches a selector.
func (tab *browserTab) listTexts(selector string) []string {
	tab.Helper()
	return evaluateScript[[]string](
		tab,
		`[...document.querySelectorAll(%s)].filter((e) => e.checkVisibility()).map((e) => e.textContent)`,
		selector,
	)
}

type rectangle struct{ X, Y, Width, Height float64 }

// getPoint returns the point at a fraction of the width, and at half the height.
func (r rectangle) getPoint(fraction float64) (x, y float64) {
	return r.X + fraction*r.Width, r.Y + r.Height/2
}

// scrollToElement centres the first visible element that matches a selector, and returns its bounds.
func (tab *browserTab) scrollToElement(selector string) rectangle {
	tab.Helper()
	return evaluateScript[rectangle](tab, `(() => {
		const element = [...document.querySelectorAll(%s)].find((e) => e.checkVisibility());
		element.scrollIntoView({block: "center"});
		return element.getBoundingClientRect().toJSON();
	})()`, selector)
}

func (tab *browserTab) clickElement(selector string, options ...chromedp.MouseOption) {
	tab.Helper()
	x, y := tab.scrollToElement(selector).getPoint(0.5)
	tab.runActions(chromedp.MouseClickXY(x, y, options...))
}

func (tab *browserTab) hoverElement(selector string, fraction float64) {
	tab.Helper()
	x, y := tab.scrollToElement(selector).getPoint(fraction)
	tab.runActions(chromedp.MouseEvent(chromedp.MouseMoved, x, y))
}

// dragAcross drags the mouse between two fractions of an element's width.
func (tab *browserTab) dragAcross(selector string, from, to float64) {
	tab.Helper()
	bounds := tab.scrollToElement(selector)
	startX, y := bounds.getPoint(from)
	endX, _ := bounds.getPoint(to)
	tab.runActions(
		chromedp.MouseEvent(chromedp.MousePressed, startX, y, chromedp.ButtonLeft, chromedp.ClickCount(1)),
		chromedp.MouseEvent(chromedp.MouseMoved, endX, y, chromedp.ButtonLeft),
		chromedp.MouseEvent(chromedp.MouseReleased, endX, y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
}

// setValue sets the first visible input or select that matches a selector, as typing or choosing does.
func (tab *browserTab) setValue(selector, value string) {
	tab.Helper()
	evaluateScript[bool](tab, `(() => {
		const element = [...document.querySelectorAll(%s)].find((e) => e.checkVisibility());
		element.value = %s;
		return element.dispatchEvent(new Event(element.matches("select") ? "change" : "input"));
	})()`, selector, value)
}

// downloadCSV clicks the CSV button within an element, and returns the records of the file that it offers.
func (tab *browserTab) downloadCSV(selector string) [][]string {
	tab.Helper()
	text := evaluateScript[string](tab, `(() => {
		let blob;
		URL.createObjectURL = (object) => { blob = object; return "blob:"; };
		HTMLAnchorElement.prototype.click = () => {};
		document.querySelector(%s).click();
		return blob.text();
	})()`, selector+" .download")
	records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		tab.Fatal(err)
	}
	return records
}

func (tab *browserTab) expectTexts(selector string, expected ...string) {
	tab.Helper()
	if actual := tab.listTexts(selector); !slices.Equal(actual, expected) {
		tab.Errorf("%s has %q, expected %q", selector, actual, expected)
	}
}

func selectFigure(name string) string { return fmt.Sprintf(`figure[data-name=%q]`, name) }

func (tab *browserTab) emulateMedia(media string) {
	tab.Helper()
	if _, err := chromedp.Call(tab.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: media}); err != nil {
		tab.Fatal(err)
	}
}
