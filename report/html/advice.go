package html

import (
	"regexp"
	"slices"
	"strings"
)

var (
	sentencePattern = regexp.MustCompile(`(?s).+?(\.\s+|$)`)
	// advicePattern matches a clause that starts with an imperative, or that names a flag, a command or a reference to type.
	advicePattern = regexp.MustCompile(
		`^(?i:add|choose|give|lower|narrow|pass|prefer|raise|run|running|set|try|use|widen) |(^|[ (])--[a-z]|` + "`tracker |@N",
	)
)

// removeAdvice returns notes without the clauses that tell a study's author what to do,
// since the reader of a report cannot act on them. The notes of tables put such advice
// after a semicolon, or in a sentence of its own.
func removeAdvice(notes []string) (cleaned []string) {
	for _, note := range notes {
		var sentences []string
		for _, sentence := range sentencePattern.FindAllString(note, -1) {
			clauses := strings.Split(strings.TrimSpace(sentence), "; ")
			switch index := slices.IndexFunc(clauses, advicePattern.MatchString); {
			case index < 0:
				sentences = append(sentences, strings.TrimSpace(sentence))
			case index > 0:
				sentences = append(sentences, strings.Join(clauses[:index], "; ")+".")
			}
		}
		if sentences != nil {
			cleaned = append(cleaned, strings.Join(sentences, " "))
		}
	}
	return cleaned
}
