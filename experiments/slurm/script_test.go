package slurm

import "testing"

func TestFormatRanges(t *testing.T) {
	for expected, numbers := range map[string][]int{"4": {4}, "0-3": {0, 1, 2, 3}, "0,2-3,5,7-9": {0, 2, 3, 5, 7, 8, 9}} {
		if actual := formatRanges(numbers); actual != expected {
			t.Errorf("formatRanges(%v) = %s, expected %s", numbers, actual, expected)
		}
	}
}

func TestFormatDirectives(t *testing.T) {
	const refused = ""
	for option, expected := range map[string]string{
		"--account=rates":      "#SBATCH --account=rates\n",
		"--wait-all-nodes=1":   "#SBATCH --wait-all-nodes=1\n",
		`--comment=it's \ #1`:  `#SBATCH --comment="it's \\ #1"` + "\n",
		"--time=5\necho hello": refused,
		"--wait":               refused,
		"-a 1-2":               refused,
		"":                     refused,
	} {
		if actual, err := FormatDirectives([]string{option}); actual != expected || (err != nil) != (expected == refused) {
			t.Errorf("%q gives %q, %v; expected %q", option, actual, err, expected)
		}
	}
}
