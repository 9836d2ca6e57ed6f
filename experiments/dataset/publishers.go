package dataset

import (
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

// publisher says where a source's data lies.
type publisher struct {
	origin     string // the scheme and host
	userAgent  string
	sheet      string       // part of the sheet's name, if the files are zipped workbooks
	dateFormat string       // where a few rows alone would leave it open
	files      []remoteFile // oldest first: a later one revises an earlier one
}

// remoteFile is one file of a source.
type remoteFile struct {
	label, path    string
	mayBeEmpty     bool // it covers a period that may have no data yet
	isCurrentMonth bool // it follows a history that the publisher extends once a month
}

const (
	plainAgent = "tracker"
	// FRED is reported not to respond to a browser's or a bare custom User-Agent, but to accept libraries' defaults.
	libraryAgent = ""
	// The Bank of England and the Ministry of Finance are said to refuse a bare name.
	compatibleAgent = "Mozilla/5.0 (compatible; tracker)"
)

func isPublisher(scheme string) bool {
	switch scheme {
	case "treasury", "fred", "mof", "boe", "ecb":
		return true
	}
	return false
}

// findPublisher returns the files that hold a source's history up to a year.
func findPublisher(source string, currentYear int) (publisher, error) {
	switch source {
	case "treasury:par":
		return newTreasuryPublisher(currentYear), nil
	case "mof:jgb":
		const directory = "/english/policy/jgbs/reference/interest_rate/"
		return publisher{origin: "https://www.mof.go.jp", userAgent: compatibleAgent, files: []remoteFile{
			{label: "history", path: directory + "historical/jgbcme_all.csv"},
			{label: "this month", path: directory + "jgbcme.csv", mayBeEmpty: true, isCurrentMonth: true},
		}}, nil
	case "boe:spot":
		return newBankOfEnglandPublisher("spot curve"), nil
	case "boe:forward":
		return newBankOfEnglandPublisher("fwd curve"), nil
	case "ecb:spot":
		return newECBPublisher(currentYear), nil
	}
	if id := regexp.MustCompile(`^fred:(\w{1,64})$`).FindStringSubmatch(source); id != nil {
		path := "/graph/fredgraph.csv?id=" + url.QueryEscape(strings.ToUpper(id[1]))
		return publisher{origin: "https://fred.stlouisfed.org", userAgent: libraryAgent, files: []remoteFile{{path: path}}}, nil
	}
	return publisher{}, newUnknownSourceError(source)
}

func newTreasuryPublisher(currentYear int) publisher {
	p := publisher{origin: "https://home.treasury.gov", userAgent: plainAgent, dateFormat: "%m/%d/%Y"}
	for year := 1990; year <= currentYear; year++ {
		path := fmt.Sprintf("/resource-center/data-chart-center/interest-rates/daily-treasury-rates.csv/%d/all"+
			"?type=daily_treasury_yield_curve&field_tdr_date_value=%[1]d&page&_format=csv", year)
		p.files = append(p.files, remoteFile{label: strconv.Itoa(year), path: path, mayBeEmpty: year == currentYear})
	}
	return p
}

func newBankOfEnglandPublisher(sheet string) publisher {
	const directory = "/-/media/boe/files/statistics/yield-curves/"
	return publisher{origin: "https://www.bankofengland.co.uk", userAgent: compatibleAgent, sheet: sheet, files: []remoteFile{
		{label: "history", path: directory + "glcnominalddata.zip"},
		{label: "this month", path: directory + "latest-yield-curve-data.zip", mayBeEmpty: true, isCurrentMonth: true},
	}}
}

// newECBPublisher asks for a few years at a time, since large requests time out.
func newECBPublisher(currentYear int) publisher {
	const yearsPerRequest = 4
	keys := "SR_3M+SR_6M"
	for years := 1; years <= 30; years++ {
		keys += fmt.Sprintf("+SR_%dY", years)
	}
	p := publisher{origin: "https://data-api.ecb.europa.eu", userAgent: plainAgent}
	for year := 2004; year <= currentYear; year += yearsPerRequest {
		last := year + yearsPerRequest - 1
		path := fmt.Sprintf(
			"/service/data/YC/B.U2.EUR.4F.G_N_A.SV_C_YM.%s?format=csvdata&detail=dataonly&startPeriod=%d-01-01&endPeriod=%d-12-31",
			keys,
			year,
			last,
		)
		p.files = append(p.files, remoteFile{label: fmt.Sprintf("%d-%d", year, last), path: path, mayBeEmpty: year == currentYear})
	}
	return p
}
