package maturity

import "testing"

func TestParseHeading(t *testing.T) {
	for expected, headings := range map[string][]string{
		"10Y": {"10 Yr", "10y", "10-year", "10年", "120M", "10Y (%)", "DGS10", "H15/H15/RIFLGFCY10_N.B", "SVENY10", "YC.B.SR_10Y",
			"BD.CDN.10YR.DQ.YLD", "FCMYGBAG10", "BBSIS.D.I.ZST.ZI.EUR.S1311.B.A604.R10XX.R.A.A._Z._Z.A"},
		"3M":   {"3 Mo", "0.25Y", "DGS3MO", "RIFLGFCM03_N.B", "3ヶ月"},
		"1.5M": {"1.5 Month"},
		"1.5Y": {"18 months", "SR_1Y6M"},
		"4W":   {"4 wk"},
		"": {"M2", "TB1YR", "GS1", "10", "0Y", "1 to 3 year", "10Y-2Y", "T10Y2Y", "SVENF10", "RIFLGFCY10_XII_N.B",
			"BBSIS.D.I.ZST.ZI.EUR.S1311.B.A604.R10XX.R.A.A._Z._Z.A_FLAGS"},
	} {
		for _, heading := range headings {
			if actual := ParseHeading(heading); actual != expected {
				t.Errorf("Name(%q) = %q; expected %q", heading, actual, expected)
			}
		}
	}
}
