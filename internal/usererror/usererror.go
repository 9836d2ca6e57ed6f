// Package usererror marks the errors that a user can fix by changing a command, a
// config or a file. They end the program with exit code 2; all others give 1.
package usererror

import (
	"errors"
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// userError keeps the arguments of Errorf, so that SpellAsFlags can format its options again.
type userError struct {
	error
	format string
	args   []any
}

func (e *userError) Unwrap() error { return e.error }

// Errorf is fmt.Errorf for bad usage or input. The message should name the
// file, the location, the cause and the fix. Pass a setting's name as an Option.
func Errorf(format string, args ...any) error {
	return &userError{error: fmt.Errorf(format, args...), format: format, args: args}
}

// Is reports whether err, or an error that it wraps, came from Errorf.
func Is(err error) bool {
	return errors.As(err, new(*userError))
}

// SuggestName formats the fix for an unknown name: the nearest valid name if its
// edit distance is small, and otherwise the choices. The leading dashes of a flag
// do not count toward its length, since all flags share them.
func SuggestName(name string, validNames []string) string {
	const maxNameLength, maxListLength = 200, 24
	lowercaseName := strings.ToLower(name[:min(len(name), maxNameLength)])
	nearestName := ""
	nearestDistance := len(strings.TrimLeft(lowercaseName, "-"))/3 + 2
	for _, validName := range validNames {
		if distance := levenshtein.ComputeDistance(lowercaseName, strings.ToLower(validName)); distance < nearestDistance {
			nearestName, nearestDistance = validName, distance
		}
	}
	switch {
	case nearestName != "" && len(lowercaseName) > 3:
		return fmt.Sprintf("did you mean %q?", nearestName)
	case len(validNames) == 0:
		return "there are none"
	case len(validNames) > maxListLength:
		listedNames := strings.Join(validNames[:maxListLength], ", ")
		return fmt.Sprintf("choose from %s and %d more", listedNames, len(validNames)-maxListLength)
	}
	return "choose from " + strings.Join(validNames, ", ")
}
