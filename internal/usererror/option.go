package usererror

import (
	"fmt"
	"slices"
	"strings"
)

// Option names a setting in an argument of Errorf, such as Option("date_format").
// It prints as a config key, unless SpellAsFlags turns it into a flag. So a package
// can suggest a setting without knowing whether a config or a command line supplies it.
type Option string

// WithValue returns the option with a suggested value, for an argument of Errorf.
func (o Option) WithValue(value string) fmt.Stringer { return assignment{option: o, value: value} }

func (o Option) getFlagName() string { return strings.ReplaceAll(string(o), "_", "-") }

type assignment struct {
	option Option
	value  string
}

func (a assignment) String() string { return fmt.Sprintf("%s = %q", a.option, a.value) }

// respelledError is an error with another message.
type respelledError struct {
	cause   error
	message string
}

func (e *respelledError) Error() string { return e.message }
func (e *respelledError) Unwrap() error { return e.cause }

// SpellAsFlags returns err with each Option that is among flagNames written as that
// flag: date_format becomes --date-format. It also rewrites the errors that err wraps.
func SpellAsFlags(err error, flagNames []string) error {
	if err == nil {
		return nil
	}
	if message := respellMessage(err.Error(), err, flagNames); message != err.Error() {
		return &respelledError{cause: err, message: message}
	}
	return err
}

// respellMessage rewrites the parts of message that came from err and from the errors that it wraps.
func respellMessage(message string, err error, flagNames []string) string {
	switch wrapper := err.(type) { //nolint:errorlint // This function is the traversal of the error tree.
	case *userError:
		args := make([]any, len(wrapper.args))
		for i, arg := range wrapper.args {
			args[i] = respellArgument(arg, flagNames)
		}
		message = strings.Replace(message, wrapper.Error(), fmt.Errorf(wrapper.format, args...).Error(), 1)
		return respellMessage(message, wrapper.Unwrap(), flagNames)
	case interface{ Unwrap() error }:
		return respellMessage(message, wrapper.Unwrap(), flagNames)
	case interface{ Unwrap() []error }:
		for _, cause := range wrapper.Unwrap() {
			message = respellMessage(message, cause, flagNames)
		}
	}
	return message
}

func respellArgument(arg any, flagNames []string) any {
	switch setting := arg.(type) {
	case Option:
		if slices.Contains(flagNames, setting.getFlagName()) {
			return "--" + setting.getFlagName()
		}
	case assignment:
		if slices.Contains(flagNames, setting.option.getFlagName()) {
			return "--" + setting.option.getFlagName() + " " + setting.value
		}
	}
	return arg
}
