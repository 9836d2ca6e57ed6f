package expr

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/tracker/internal/usererror"
)

// scanner reads the tokens of a formula from left to right.
type scanner struct {
	text   string
	offset int // bytes read
}

// peekRemaining skips spaces and returns the text that is still to be read.
func (s *scanner) peekRemaining() string {
	rest := strings.TrimLeftFunc(s.text[s.offset:], unicode.IsSpace)
	s.offset = len(s.text) - len(rest)
	return rest
}

// acceptToken reads sign if it comes next.
func (s *scanner) acceptToken(sign string) bool {
	found := strings.HasPrefix(s.peekRemaining(), sign)
	if found {
		s.offset += len(sign)
	}
	return found
}

// newErrorAt returns an input error at a byte offset, shown as a character count.
func (s *scanner) newErrorAt(index int, format string, args ...any) error {
	return usererror.Errorf("character %d: %s", utf8.RuneCountInString(s.text[:index])+1, fmt.Sprintf(format, args...))
}

// newUnexpectedError says that what comes next is not what was expected.
func (s *scanner) newUnexpectedError(expected, remedy string) error {
	found := "the end"
	if rest := s.peekRemaining(); rest != "" {
		_, size := utf8.DecodeRuneInString(rest)
		found = strconv.Quote(rest[:max(size, measureWord(rest))])
	}
	return s.newErrorAt(s.offset, "expected %s but found %s; %s", expected, found, remedy)
}

// measureWord returns how many bytes of letters, digits, _ and . start text.
func measureWord(text string) int {
	return len(text) - len(strings.TrimLeftFunc(text, func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '.'
	}))
}

// measureName returns the length of the bare name that starts text, or 0.
func measureName(text string) int {
	if first, _ := utf8.DecodeRuneInString(text); first != '_' && !unicode.IsLetter(first) {
		return 0
	}
	return measureWord(text)
}

var numberPattern = regexp.MustCompile(`^(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?`)

// scanNumber reads digits, which is the text that comes next.
func (s *scanner) scanNumber(digits string) (*Expr, error) {
	start := s.offset
	s.offset += len(digits)
	if more := measureWord(s.text[s.offset:]); more > 0 {
		word := s.text[start : s.offset+more]
		return nil, s.newErrorAt(start, `%s is not a number; if it names a column, quote it: "%s"`, word, word)
	}
	value, err := strconv.ParseFloat(digits, 64)
	if err != nil {
		return nil, s.newErrorAt(start, "%s is too large a number; keep it under 1e308", digits)
	}
	return &Expr{operator: opNumber, number: value}, nil
}

// scanQuotedName reads a name whose opening quote comes next.
func (s *scanner) scanQuotedName() (*Expr, error) {
	start, quote := s.offset, s.text[s.offset:s.offset+1]
	var segments []string // split at doubled quotes
	for strings.HasPrefix(s.text[s.offset:], quote) {
		piece, _, closed := strings.Cut(s.text[s.offset+1:], quote)
		if !closed {
			return nil, s.newErrorAt(start, "this quote is never closed; add %s after the name", quote)
		}
		segments = append(segments, piece)
		s.offset += len(piece) + 2
	}
	name := strings.Join(segments, quote)
	if name == "" {
		return nil, s.newErrorAt(start, "the name is empty; put a column's name between the quotes")
	}
	return &Expr{operator: opColumn, name: name}, nil
}
