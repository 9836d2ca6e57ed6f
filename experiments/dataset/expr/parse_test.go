package expr

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"example.com/tracker/internal/usererror"
)

func mustParse(t testing.TB, text string) *Expr {
	t.Helper()
	e, err := ParseExpression(text)
	if err != nil {
		t.Fatalf("Parse(%q): %v", text, err)
	}
	return e
}

// assertInputError checks that err is an input error that holds every part.
func assertInputError(t *testing.T, description string, err error, parts ...string) {
	t.Helper()
	if !usererror.Is(err) {
		t.Errorf("%s: actual %v, expected an input error", description, err)
		return
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("%s: %q lacks %q", description, err, part)
		}
	}
}

func TestCanonicalForm(t *testing.T) {
	for expected, spellings := range map[string][]string{
		`diff("10Y" - "2Y")`:           {`DIFF( '10Y'-"2Y" )`, `(Diff((("10Y") - '2Y'), 1))`},
		`diff(TB1YR - yoy(CPIAUCSL))`:  {"diff(\"TB1YR\"\n-\tYoY (CPIAUCSL))"},
		`logdiff(x, 12) + lag(x, 1)`:   {`logdiff(x,12.0)+lag(x,(1))`},
		`a + b * c - lag(d, 0) / 0.5`:  {`(a+(b*c))-(lag(d,0)/.50)`},
		`(a + b) * c`:                  {`((a+b))*c`},
		`a + (b + c)`:                  {`a+(b+c)`},
		`a / (b * c)`:                  {`a/(b*c)`},
		`-a * b - -(a * b) + --1e+21`:  {`(-a)*b-(-(a*b))+-(-10E20)`},
		`log(log) + Inf + us.cpi + 金利`: {`log("log")+"Inf"+'us.cpi'+"金利"`},
		`"it's ""so""" + "1"`:          {`'it''s "so"'+'1'`},
	} {
		tree := mustParse(t, expected)
		for _, text := range append(spellings, expected) {
			if e := mustParse(t, text); e.String() != expected || !reflect.DeepEqual(e, tree) {
				t.Errorf("%s reads as %s, expected %s", text, e, expected)
			}
		}
	}
}

func TestParseErrors(t *testing.T) {
	for text, expected := range map[string][]string{
		``:                        {"character 1:", "found the end"},
		`diff(10Y)`:               {"character 6:", `quote it: "10Y"`},
		`金利 - 1.5M`:               {"character 6:", `quote it: "1.5M"`},
		`a +`:                     {"character 4:", "found the end"},
		`a ^ 2`:                   {"character 3:", `found "^"`},
		`Fed Funds`:               {"character 5:", `found "Funds"`, "quote the whole name"},
		`(a + b`:                  {"character 7:", "close the parenthesis"},
		`a)`:                      {"character 2:", `found ")"`},
		`a - "10Y`:                {"character 5:", "never closed"},
		`""`:                      {"character 1:", "empty"},
		`1e999`:                   {"too large"},
		`logdif(a)`:               {"character 1:", `did you mean "logdiff"?`},
		`ln(a)`:                   {"choose from log, diff"},
		`log(a, 2)`:               {"character 6:", "write log(x)"},
		`lag(a)`:                  {"character 6:", "write lag(x, n)"},
		`lag(a, -1)`:              {"character 8:", "read the future"},
		`lag(a, 1.5)`:             {"character 8:", "integer, 0 or more"},
		`lag(a, b)`:               {"character 8:", "integer"},
		`diff(a, 0)`:              {"character 9:", "1 or more"},
		`lag(a, 1e300)`:           {"limit of 5000 rows"},
		`diff(1 + lag(a, 5000))`:  {"limit of 5000 rows"},
		strings.Repeat("(", 34):   {"character 34:", "limit of 32"},
		strings.Repeat("-", 34):   {"limit of 32"},
		strings.Repeat("a", 4001): {"limit of 4000"},
		// Short enough as written, but not with the spaces of its canonical form.
		strings.Repeat("a+", 1500) + "a": {"limit of 4000"},
	} {
		_, err := ParseExpression(text)
		assertInputError(t, text, err, expected...)
	}
}

func TestLimitsAreInclusive(t *testing.T) {
	for _, text := range []string{
		strings.Repeat("log(", 32) + "a" + strings.Repeat(")", 32),
		strings.Repeat("a", 4000),
		"diff(lag(a, 4999)) + lag(a, 5000)",
	} {
		if actual := mustParse(t, text).String(); actual != text {
			t.Errorf("%s reads as %s", text, actual)
		}
	}
}

func TestColumnsAndRename(t *testing.T) {
	const text = "diff(DGS10 - b) / DGS10 + 2"
	e := mustParse(t, text)
	if actual := e.ListColumns(); !slices.Equal(actual, []string{"DGS10", "b"}) {
		t.Errorf("Columns = %q", actual)
	}
	renamed, err := e.RenameColumns(func(name string) (string, error) { return strings.Replace(name, "DGS10", "10Y", 1), nil })
	if err != nil || renamed.String() != `diff("10Y" - b) / "10Y" + 2` || e.String() != text {
		t.Errorf("Rename = %v, %v, leaving %s", renamed, err, e)
	}
	unknown := errors.New("unknown")
	if _, err := e.RenameColumns(func(string) (string, error) { return "", unknown }); !errors.Is(err, unknown) {
		t.Errorf("Rename lost its resolver's error: %v", err)
	}
	_, err = e.RenameColumns(func(string) (string, error) { return strings.Repeat("a", 2000), nil })
	assertInputError(t, "long names", err, "limit of 4000")
}
