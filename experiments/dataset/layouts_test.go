package dataset

import (
	"slices"
	"strings"
	"testing"

	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
)

const (
	cleanFile  = "date,2Y,10Y\n2024-01-12,4.14,3.96\n2024-01-16,-0.5,4.07\n"
	cleanTable = "2Y,10Y | 2024-01-12 4.14 3.96 | 2024-01-16 -0.5 4.07"
)

// resavedFiles are other ways to write cleanFile.
var resavedFiles = map[string]string{
	"clean":                   cleanFile,
	"old Mac lines":           strings.ReplaceAll(cleanFile, "\n", "\r"),
	"byte-order mark":         "\ufeff" + cleanFile,
	"UTF-16":                  "\xff\xfe" + strings.Join(strings.Split(cleanFile, ""), "\x00") + "\x00",
	"newest first":            "Date,\"10 Yr\",\"2 Yr\"\r\n01/16/2024,4.07,-0.5\r\n01/12/2024,3.96,4.14",
	"German":                  "sep=;\nDatum;2 Jahre;10 Jahre\n12.01.2024;4,14 %;3,96 %\n16.01.2024;−0,5 %;4,07 %\n",
	"quoted commas":           "date, 2y, 10y\n12 Jan 24, \"4,14\", \"3,96\"\n16 Jan 24, \"(0,5)\", \"4,07\"\n",
	"tabs":                    "\t\t2Y\t10Y\n\tJan 12, 2024\t4.14\t3.96\n\tJan 16, 2024\t-.5\t407e-2\n",
	"serials":                 ",2Y,10Y\n45303,4.14,3.96\n45307,-0.5,4.07\n",
	"compact, last":           "2Y,10Y,date\n4.14,3.96,20240112\n-0.5,4.07,20240116\n",
	"pandas index":            ",date,2Y,10Y\n2001,2024-01-12 00:00:00,4.14,3.96\n2002,2024-01-16T00:00:00+01:00,-0.5,4.07\n",
	"R names":                 "\"\",\"Date\",\"X2.Yr\",\"X10.Yr\"\n\"1\",\"2024-01-12\",4.14,3.96\n\"2\",\"2024-01-16\",-0.5,4.07\n",
	"R row names":             "\"date\",\"X2Y\",\"X10Y\"\n\"1\",\"2024-01-12\",4.14,3.96\n\"2\",\"2024-01-16\",-0.5,4.07\n",
	"R dates as names":        "2Y,10Y\n2024-01-12,4.14,3.96\n2024-01-16,-0.5,4.07\n",
	"numbered rows":           "obs,date,2Y,10Y\n1,2024-01-12,4.14,3.96\n2,2024-01-16,-0.5,4.07\n",
	"year written once":       "Jahr;Monat;Tag;2J;10J\n2024;Januar;12;4,14;3,96\n;Januar;16;-0,5;4,07\n",
	"Italian":                 "Data;2Y;10Y\n12-gen-24;4,14;3,96\n16-gen-24;-0,5;4,07\n",
	"side by side":            "Date,2Y,,Date,10Y\n45303,4.14,,45303,3.96\n45307,-0.5,,45307,4.07\n",
	"release dates":           "released,date,2Y,10Y\n2024-02-01,2024-01-12,4.14,3.96\n2024-02-02,2024-01-16,-0.5,4.07\n",
	"dated footer":            cleanFile + "Mean,1.82,4.015\n\nDownloaded\n2024-02-01 10:15\n",
	"split date":              "Year,Month,Day,2Y,10Y\n2024,1,12,4.14,3.96\n2024,1,16,-0.5,4.07\n",
	"titles and footer":       "Yields, daily \"nominal\" \x96 all\nJanuary 2024\nExported,2024-02-01\n\n" + cleanFile + "Mean,1.82,4.015\nSource: a bank\n",
	"groups and units":        ",Short,Long\nDate,2Y,10Y\n,%,%\n2024-01-12,4.14,3.96\n,,\nrevised below\n2024-01-16,-0.5,4.07\n",
	"names below date":        "Date,Yields,\n,2Y,10Y\n2024-01-12,4.14,3.96\n2024-01-16,-0.5,4.07\n",
	"bare years":              ",Spot curve\nyears:,2,10\n2024-01-12,4.14,3.96\n2024-01-16,-0.5,4.07\n",
	"bare months":             "Maturity (months),24,120\n2024-01-12,4.14,3.96\n2024-01-16,-0.5,4.07\n",
	"flags and notes":         "date,2Y,2Y_FLAG,10Y,who,note\n2024-01-12,4.14,,3.96,x,\"two\nlines\"\n2024-01-16,-0.5,,4.07,y,2008\n",
	"pasted twice":            cleanFile + cleanFile,
	"Japanese":                "基準日,２年,10年\nR6.1.12,4.14,3.96\n令和6年1月16日,-0.5,4.07\n",
	"long":                    "day,what,v\n2024-01-12,2Y,4.14\n2024-01-12,10Y,3.96\n2024-01-16,2Y,-0.5\n2024-01-16,10Y,4.07\n",
	"long by number":          "date,maturity,yield\n2024-01-12,2,4.14\n2024-01-12,10,3.96\n2024-01-16,2,-0.5\n2024-01-16,10,4.07\n",
	"long, any value heading": "Issue Date,Tenor (months),Average Rate\n2024-01-12,24,4.14\n2024-01-16,24,-0.5\n2024-01-12,120,3.96\n2024-01-16,120,4.07\n",
	"prefixed maturities":     "date,ZC_2.0y,ZC_10.0y\n2024-01-12,4.14,3.96\n2024-01-16,-0.5,4.07\n",
	"spaces under prose":      "Title: Yields by maturity\nDate Range: early to late 2024\n\nDATE  2 Yr  10 Yr\n2024-01-12  4.14  3.96 \n2024-01-16  -0.5  4.07 \n",
	"summary above":           "Summary,Date,2Y,Date,10Y\nLow,2024-01-16,-0.5,2024-01-12,3.96\n\n" + strings.ReplaceAll(cleanFile+cleanFile[12:], "\n", ",,\n"),
	"files with footers":      "Yields\n" + cleanFile[:33] + "Source: a bank\nYields\n" + cleanFile[:12] + cleanFile[33:],
	"long with attributes": "KEY,FREQ,TIME_PERIOD,OBS_VALUE,OBS_STATUS,DECIMALS\n" +
		"YC.B.SR_10Y,B,2024-01-12,3.96,A,6\nYC.B.SR_10Y,B,2024-01-16,4.07,P,6\nYC.B.SR_2Y,B,2024-01-12,4.14,A,6\nYC.B.SR_2Y,B,2024-01-16,-0.5,A,6\n",
}

func TestResavedFiles(t *testing.T) {
	for name, text := range resavedFiles {
		t.Run(name, func(t *testing.T) {
			actual, err := selectAll(openTexts(t, Options{}, text))
			assertTable(t, actual, err, cleanTable)
		})
	}
}

func TestLayouts(t *testing.T) {
	for _, tc := range []struct{ name, text, expected string }{
		{"missing markers", "date,a,b,c,d\n2020-01,.,ND,#N/A,1\n2020-02,-,n/a,NaN,\n", "a,b,c,d | 2020-01-01 NaN NaN NaN 1 | 2020-02-01 NaN NaN NaN NaN"},
		{"transform row", "sasdate,M2,x\nTransform:,5,1\n2020Q1,1,2\n", "M2,x | 2020-01-01 1 2"},
		{"runs of spaces", "DATE   VALUE\n2021-03-01   2 \n 2021-04-01  -3 \n", "VALUE | 2021-03-01 2 | 2021-04-01 -3"},
		{"bare months", "Date 3 12 120\n19700130 1 2 3 \n19700227 4 5 6 \n", "3M,1Y,10Y | 1970-01-30 1 2 3 | 1970-02-27 4 5 6"},
		{"all months", "Date,1,5,6,132\n2020-01,1,2,3,4\n", "1M,5M,6M,11Y | 2020-01-01 1 2 3 4"},
		{"counts of days", "Date,30,90,180,360\n2020-01,1,2,3,4\n", "30,90,180,360 | 2020-01-01 1 2 3 4"},
		{"two prefixed curves", "Date,US_2Y,US_5Y,JP_2Y,JP_7Y\n2020-01,1,2,3,4\n", "US_2Y,US_5Y,JP_2Y,JP_7Y | 2020-01-01 1 2 3 4"},
		{"lengths that are no maturities", "Date,T1YFFM,T5YFFM,cpi_3m,cpi_6m\n2020-01,1,2,3,4\n", "T1YFFM,T5YFFM,cpi_3m,cpi_6m | 2020-01-01 1 2 3 4"},
		{"wrapped headings", ",,,Excess,Short\n,Long,Ratio,YLD,Bill\nDate,Rate,YLD,Margin,Rate\n2015-01,4,20,0.01,2\n",
			"Long Rate,YLD,Margin,Bill Rate | 2015-01-01 4 20 0.01 2"},
		{"tenors on different dates", "Date,Tenor,Cut-off\n2021-03-01,91,6\n2021-03-02,182,7\n2021-03-02,182,7\n2021-03-08,91,6.5\n2021-03-09,182,7.5\n2021-03-10,91,6\n",
			"91,182 | 2021-03-01 6 NaN | 2021-03-02 NaN 7 | 2021-03-08 6.5 NaN | 2021-03-09 NaN 7.5 | 2021-03-10 6 NaN"},
		{"words for holidays", "date,a,b\n2020-01-01,Market Closed\n2020-01-02,1,Feiertag\n2020-01-03,Bank holiday,2\n",
			"a,b | 2020-01-01 NaN NaN | 2020-01-02 1 NaN | 2020-01-03 NaN 2"},
		{"sentinels", "date,a,b,c,d\n2020,3%,120,98,-700\n2021,-999,-99.99,99,-999\n2022,3.1%,3000,97,-900\n2023,3.2%,9999,98,-500\n",
			"a,b,c,d | 2020-01-01 3 120 98 -700 | 2021-01-01 NaN NaN 99 -999 | 2022-01-01 3.1 3000 97 -900 | 2023-01-01 3.2 9999 98 -500"},
		{"other sentinels", "date,a,b,c,d\n2020,3,-99.989998,1e30,-999.99\n2021,-888,2,4,-999.99\n2022,3.1,2,4,-999.99\n2023,3.2,-9999999999,5,-999.99\n",
			"a,b,c,d | 2020-01-01 3 NaN NaN NaN | 2021-01-01 NaN 2 4 NaN | 2022-01-01 3.1 2 4 NaN | 2023-01-01 3.2 NaN 5 NaN"},
		{"a code within reach of the values", "date,a\n2020,-888\n2021,-200\n2022,100\n2023,300\n",
			"a | 2020-01-01 -888 | 2021-01-01 -200 | 2022-01-01 100 | 2023-01-01 300"},
		{"year and month with a decimal comma", "date;a\n2015,09;1,5\n2015,1;1,6\n2015,11;1,7\n",
			"a | 2015-09-01 1.5 | 2015-10-01 1.6 | 2015-11-01 1.7"},
		{"unlabelled names below a summary", ",b,a,c\nMean,2.5,1.5,3\n\nObs,a,b,c\n2020,1,2,3\n", "a,b,c | 2020-01-01 1 2 3"},
		{"maturities in a summary", "Summary,10Y,2Y\nLatest,2,1\n\nDate,Short,Long\n2020,1,2\n", "Short,Long | 2020-01-01 1 2"},
		{"countries in turn, in wide form", "country,date,2Y\nUS,2020-01,1\nJP,2020-02,2\n", "US,JP | 2020-01-01 1 NaN | 2020-02-01 NaN 2"},
		{"underscores as decimal marks", "date,ZC_0_25y,ZC_0_5y\n2020,1,2\n", "ZC_0_25y,ZC_0_5y | 2020-01-01 1 2"},
		{"ranges of maturities", "date,Bonds 1-3Y,Bonds 1-5Y\n2020,1,2\n", "Bonds 1-3Y,Bonds 1-5Y | 2020-01-01 1 2"},
		{"a number in the prefix", "date,EA19_2Y,EA19_5Y\n2020,1,2\n", "2Y,5Y | 2020-01-01 1 2"},
		{"weeks of bills", "date,4,13,26\n2020,1,2,3\n", "4,13,26 | 2020-01-01 1 2 3"},
		{"three maturities in months", "date,3,60,120\n2020,1,2,3\n", "3M,5Y,10Y | 2020-01-01 1 2 3"},
		{"a lost percent sign", "date,a\n2020,2.99%\n2021,3.01\n2022,0\n", "a | 2020-01-01 2.99 | 2021-01-01 3.01 | 2022-01-01 0"},
		{"leading holiday", "date,a\n2020-01-01\n2020-01-02,1\n", "a | 2020-01-01 NaN | 2020-01-02 1"},
		{"no header", "2019,1,2\n2020,3,4\n", "column2,column3 | 2019-01-01 1 2 | 2020-01-01 3 4"},
		{"code above metadata", ";A.B\n;A long title\nDecimals;2\nUpdated;06.06.2025 11:54:33\n2020-01-02;1,5\n", "A.B | 2020-01-02 1.5"},
		{"unit under blank", ",CPI\n,index\n2020-01-02,1.5\n", "CPI | 2020-01-02 1.5"},
		{"two spellings", "date,10 Yr,10y\n2020-01-02,1,2\n", "10 Yr,10y | 2020-01-02 1 2"},
		{"one name twice", "date,x,x\n2020-01-02,1,2\n", "x_1,x_2 | 2020-01-02 1 2"},
		{"groups part names", ",US,,JP,\ndate,2Y,5Y,2Y,5Y\n2020-01-02,1,2,3,4\n", "US 2Y,US 5Y,JP 2Y,JP 5Y | 2020-01-02 1 2 3 4"},
		{"months or years", "date,3,6,12\n2020-01-02,1,2,3\n", "3,6,12 | 2020-01-02 1 2 3"},
		{"panel", "date,land,a,b\n2020-01,US,1,2\n2020-01,JP,3,4\n2020-02,US,5,6\n2020-02,JP,7,8\n",
			"US a,US b,JP a,JP b | 2020-01-01 1 2 3 4 | 2020-02-01 5 6 7 8"},
		{"one long series", "series,date,value\nDGS10,2020-01-02,1\n", "10Y | 2020-01-02 1"},
		{"thousands commas", "date,a,b\n2020-01-02,\"1,234\",0.5\n2020-01-03,987,1.234\n", "a,b | 2020-01-02 1234 0.5 | 2020-01-03 987 1.234"},
		{"thousands points", "date;a;b\n2020-01-02;1.234;0,5\n2020-01-03;1.234,5;1,234\n", "a,b | 2020-01-02 1234 0.5 | 2020-01-03 1234.5 1.234"},
		{"series left of the dates", "x1,Index,date\n1,104.5,2020-01-02\n", "x1,Index | 2020-01-02 1 104.5"},
		{"months that are maturities", "Year,3 Month,10 Year\n2019,2.1,2.5\n2020,1.4,1.9\n", "3M,10Y | 2019-01-01 2.1 2.5 | 2020-01-01 1.4 1.9"},
		{"numbered values", "date,name,value1,value2\n2020-01-02,a,1,2\n", "value1,value2 | 2020-01-02 1 2"},
		{"countries in turn", "LOCATION,INDICATOR,TIME,Value\nAUS,LT,2020-01,1\nUSA,LT,2020-02,2\n", "AUS,USA | 2020-01-01 1 NaN | 2020-02-01 NaN 2"},
		{"one SDMX series", "TIME_PERIOD,OBS_VALUE,DECIMALS\n2020-01,1.5,2\n", "OBS_VALUE | 2020-01-01 1.5"},
		{"holiday after a gap", "date,a\n2020-01-02,1\n\n2020-01-03\n2020-01-06,2\n", "a | 2020-01-02 1 | 2020-01-03 NaN | 2020-01-06 2"},
		{"yields to three decimals", "date;2Y\n2020-01-02;1.234\n", "2Y | 2020-01-02 1.234"},
		{"months across", "Yields\nMaturity,2020M1,2020M2,2020M3\n2Y,1,2,3\n10Y,4,,6\nSource: a bank\n",
			"2Y,10Y | 2020-01-01 1 4 | 2020-02-01 2 NaN | 2020-03-01 3 6"},
		{"large values across", "x,2020Q1,2020Q2,2020Q3\nGDP,21345.6,21400,21500\n", "GDP | 2020-01-01 21345.6 | 2020-04-01 21400 | 2020-07-01 21500"},
		{"periods that are years", "Year,Period,a\n2019,A01,1.5\n2020,A01,1.6\n", "a | 2019-01-01 1.5 | 2020-01-01 1.6"},
		{"base year", "date,CPI\nBase 2015,100\n2024-01,120.1\n", "CPI | 2024-01-01 120.1"},
		{"years across", "Updated,2024-01-31\nCountry,Code,2018,2019,2020,\nJapan,JPN,1,2,3,\nChile,CHL,4,5,6,\n",
			"JPN,CHL | 2018-01-01 1 4 | 2019-01-01 2 5 | 2020-01-01 3 6"},
		{"trimmed rows", "date,a,b\n2020-01-02,1\n2020-01-03,2\n2020-01-06,3,4\n", "a,b | 2020-01-02 1 NaN | 2020-01-03 2 NaN | 2020-01-06 3 4"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			actual, err := selectAll(openTexts(t, Options{}, tc.text))
			assertTable(t, actual, err, tc.expected)
		})
	}
}

func TestInvalidFilesAreRejected(t *testing.T) {
	for _, tc := range []struct{ name, text, expected string }{
		{"typo", cleanFile + "2024-01-17,4.3,3.9l\n", `a.csv:4: column 10Y: "3.9l" is not a number; correct it`},
		{"typo after a quoted line", "\"a\nb\"\n\n" + cleanFile + "\n\"2024-01-17\",4,x\n", `a.csv:8: column 10Y: "x"`},
		{"units in every cell", "date,a,b\n2024-01-17,1,4.3 bp\n", `column b: "4.3 bp" is not a number`},
		{"infinity", cleanFile + "2024-01-17,1e999,1\n", `"1e999" is not a number`},
		{"stray comma mark", cleanFile + "2024-01-17,\"4,3\",1\n", "a.csv:4: column 2Y: \"4,3\" has a decimal comma"},
		{"stray thousands", cleanFile + "2024-01-17,\"4,335\",1\n", `"4,335" could be 4.335 or 4335`},
		{"open comma", "date,a\n2024-01-17,\"1,234\"\n", "could be 1.234 or 1234"},
		{"open point", "date;a\n2024-01-17;1.234\n", "could be 1.234 or 1234"},
		{"bare decimal comma", cleanFile + "2024-01-17,4,3,3,9\n", "a.csv:4: this row has 5 cells"},
		{"lost cell", cleanFile + "2024-01-17,4\n", "a.csv:4: this row has fewer cells"},
		{"lost column", "date,1M,2Y,10Y\n2024-01-10,4.1,3.9\n2024-01-11,4.1,3.9\n2024-01-12,5.5,4.1,3.9\n", "a.csv:2: this row has fewer cells"},
		{"lost empty column", "date,10Y,20Y,30Y\n2024-01-10,4.1,4.4\n2024-01-11,4.1,4.4\n2024-01-12,4.1,,4.4\n", "a.csv:2: this row has fewer cells"},
		{"lost cell across", "x,2018,2019,2020\na,1,2,3\nb,4,6\n", "a.csv:3: this row has 3 cells"},
		{"stray comma before a last one", "date,a,b,\n2024-01-10,4.1,3.9,\n2024-01-11,4,1,3.9,\n2024-01-12,4.1,3.9,\n", "a.csv:3: this row has 5 cells"},
		{"side by side on other dates", "Date,US,Day,JP\n2024-01-12,1,2024-01-12,2\n2024-01-15,3,2024-01-16,4\n", `a.csv:3: column 1 has the date "2024-01-15", but column 3`},
		{"thousands between tabs", "date\ta\n2020-01\t987\n2020-02\t1.034\n", "could be 1.034 or 1034"},
		{"thousands between semicolons", "date;a\n2020-01;987\n2020-02;1,034\n", "could be 1.034 or 1034"},
		{"a yield in the other mark", "date;2Y;10Y\n2020-01;1,5;4.125\n", "could be 4.125 or 4125"},
		{"misspelt first month", "date,a\nNovmber 2023,4\nDecember 2023,4.2\n", `"Novmber 2023" is not a date`},
		{"misspelt last month", "date,a\nDecember 2023,4.2\nJanury 2024,4.3\n", `"Janury 2024" is not a date`},
		{"open quote", "date,a,note\n2024-01-12,1,\"oops\n2024-01-16,2,\n", "a.csv:2: a quotation mark is not closed"},
		{"bad first date", "date,a\n2O24-01-11,1\n2024-01-12,2\n", `a.csv:2: column date: "2O24-01-11" is not a date`},
		{"lost first date", "date,a\n,1\n2024-01-12,2\n", `a.csv:2: column date: "" is not a date`},
		{"first date marked missing", "date,a\nNaN,1\n2024-01-12,2\n", `a.csv:2: column date: "NaN" is not a date`},
		{"error value for the first date", "date,a\n#REF!,1\n2024-01-12,2\n", `a.csv:2: column date: "#REF!" is not a date`},
		{"bad last date", cleanFile + "2024-01-177,1,2\n", "a.csv:4: column date"},
		{"no such day", cleanFile + "2024-02-30,1,2\n", "a.csv:4: column date: there is no day 30"},
		{"word for a date", cleanFile + "later,1,2\n2024-01-18,1,2\n", `a.csv:4: column date: "later" is not a date`},
		{"open order", "date,a\n01/02/2024,1\n01/03/2024,2\n", "date_format"},
		{"repeated date", cleanFile + "2024-01-12,4.14,3.97\n", "a.csv:4: column 10Y: the date 2024-01-12 repeats with another value (3.97 here, 3.96 on line 2)"},
		{"repeat with a flag", "date,a,kind\n2024-01-12,1,first\n2024-01-12,2,final\n2024-01-16,3,final\n", "repeats"},
		{"second table", cleanFile + "date,10Y,2Y\n2024-01-17,1,2\n", "a.csv:4: another table starts here"},
		{"second table with a title", cleanFile + "\nJapan\ndate,2Y,10Y\n2024-01-17,1,2\n", `a.csv:5: another table starts here, with the title "Japan"`},
		{"titled tables under one header", "date,a\nUS\n2024-01-12,1\nJapan\n2024-01-17,1\n", `a.csv:4: another table starts here, with the title "Japan"`},
		{"second table at another level", "date,10Y\n" + formatDailyRows(0, 3) + "\n" + formatDailyRows(10, 0), "a.csv:13: column 10Y: another table seems to start here"},
		{"second table without a separator", "date,10Y\n" + formatDailyRows(0, 3) + formatDailyRows(10, 0), "a.csv:12: column 10Y: another table seems to start here"},
		{"decimals among percentages", "date,a\n2020,0.0299\n2021,2.99%\n", "a.csv:2: column a: 0.0299 has no percent sign"},
		{"gap between spaces", "date a b\n2020 1 2\n2021   2\n2022   3\n", "a.csv:3: this row has fewer cells"},
		{"legacy name", "date,10\x94N\n2024-01-12,1\n", "encoding"},
		{"UTF-16 without a mark", strings.Join(strings.Split(cleanFile, ""), "\x00"), "encoding"},
		{"web page", "<!DOCTYPE html>\n<p>Not found</p>\n", "web page"},
		{"no dates", "2Y,10Y\n4.1,3.9\n", "found no dated rows"},
		{"no numbers", "date\n2024-01-12\n", "no column of numbers"},
		{"empty", "", "empty"},
		{"xls", oleMagic, "save it as xlsx"},
		{"broken zip", zipMagic + "junk", "not a readable workbook"},
		{"too wide", "date" + strings.Repeat(",a", 10_000), "limit of 10000 columns"},
		{"endless row", strings.Repeat(",", 2<<20), "one row: over the limit of 1 MiB"},
		{"too many cells", strings.Repeat(",a", 9_000) + strings.Repeat("\n2024-01-12", 4_000), "limit of 30000000 cells"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			_, err := selectAll(openTexts(t, Options{}, tc.text))
			assertInputError(t, err, tc.expected)
		})
	}
}

func TestOptions(t *testing.T) {
	actual, err := selectAll(openTexts(t, Options{FileOptions: FileOptions{Encoding: "shift_jis", DateFormat: "DD/MM/YYYY"}}, "date,10\x94N\n01/02/2024,1\n"))
	assertTable(t, actual, err, "10Y | 2024-02-01 1")
	for expected, o := range map[string]Options{
		`encoding "klingon"`: {FileOptions: FileOptions{Encoding: "klingon"}}, `date_format "soon"`: {FileOptions: FileOptions{DateFormat: "soon"}},
		`frequency "hourly"`: {Frequency: "hourly"}, `aggregate "sum"`: {Aggregate: "sum"},
	} {
		_, err := openTexts(t, o, cleanFile)
		assertInputError(t, err, expected)
	}
}

func TestCodeOptions(t *testing.T) {
	const codedFile = "date,a\n2020,1\n2021,-999\n2022,-1.0\n"
	for _, tc := range []struct {
		options        FileOptions
		text, expected string
	}{
		{FileOptions{Missing: []string{}}, codedFile, "a | 2020-01-01 1 | 2021-01-01 -999 | 2022-01-01 -1"},
		{FileOptions{Missing: []string{"-1", "n.v."}}, codedFile + "2023,N.V.\n", "a | 2020-01-01 1 | 2021-01-01 NaN | 2022-01-01 NaN | 2023-01-01 NaN"},
		{FileOptions{MaturityUnit: "months"}, "date,3,6,12\n2020,1,2,3\n", "3M,6M,1Y | 2020-01-01 1 2 3"},
		{FileOptions{MaturityUnit: "years"}, "date,3,6,12\n2020,1,2,3\n", "3Y,6Y,12Y | 2020-01-01 1 2 3"},
		{FileOptions{DateFormat: "days-since:1970-01-01"}, ",t,a\n1,18631,5\n2,18638,6\n", "a | 2021-01-04 5 | 2021-01-11 6"},
	} {
		actual, err := selectAll(openTexts(t, Options{FileOptions: tc.options}, tc.text))
		assertTable(t, actual, err, tc.expected)
	}
}

func TestZipArchives(t *testing.T) {
	for _, members := range []map[string]string{
		{"data/rates.csv": cleanFile, "__MACOSX/data/._rates.csv": "x", "notes.txt": "Yields in percent.", "terms.pdf": "%PDF"},
		{"rates.xlsx": buildWorkbook(t, nil, cleanRows, "data")},
	} {
		actual, err := selectAll(openTexts(t, Options{}, buildZipArchive(t, members)))
		assertTable(t, actual, err, cleanTable)
	}
	for expected, members := range map[string]map[string]string{
		`"uk.csv"`:                  {"us.csv": cleanFile, "uk.csv": cleanFile},
		"no CSV, TSV or xlsx file":  {"terms.pdf": "%PDF"},
		"archive within an archive": {"inner.zip": buildZipArchive(t, map[string]string{"us.csv": cleanFile})},
	} {
		_, err := openTexts(t, Options{}, buildZipArchive(t, members))
		assertInputError(t, err, expected)
	}
}

// FuzzParse checks that any bytes give an input error or a sound table.
func FuzzParse(f *testing.F) {
	for _, text := range resavedFiles {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		table, err := parseTable("f", strings.NewReader(text), FileOptions{})
		var actual Selection
		if err == nil {
			s := Source{frequency: table.Frequency, files: []sourceFile{{name: "f"}}}
			s.columns, _ = mergeColumns(newColumns("f", table), nil, false)
			if len(text)%2 == 0 {
				s.frequency = timeseries.Yearly
			}
			actual, err = s.SelectColumns(nil)
		}
		if err != nil && !usererror.Is(err) {
			t.Fatalf("not an input error: %v", err)
		}
		if len(slices.Compact(slices.Clone(actual.Dates))) != len(actual.Dates) || !slices.IsSorted(actual.Dates) {
			t.Fatalf("the dates do not ascend: %v", actual.Dates)
		}
		for j, name := range actual.Names {
			if name == "" || slices.Index(actual.Names, name) != j || len(actual.Columns[j]) != len(actual.Dates) {
				t.Fatalf("column %q is unsound in %q", name, actual.Names)
			}
		}
	})
}
