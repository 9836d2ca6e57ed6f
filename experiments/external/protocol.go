package external

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"

	"example.com/tracker/internal/domain"
)

const protocolVersion = 1

// Method names a request.
type Method string

// The methods. A fitted forecaster serves Predict, and a fitted factor model the other two.
const (
	methodStart            Method = "start"
	methodFit              Method = "fit"
	MethodPredict          Method = "predict"
	MethodTransform        Method = "transform"
	MethodInverseTransform Method = "inverse_transform"
)

// The options that a program may ask for in its reply to start.
const (
	optionBinary = "binary" // arrays follow the line as bytes
	optionKeep   = "keep"   // a fit is sent only the rows that the previous one lacked
)

// request is one line to a program.
type request struct {
	ID       string                     `json:"id"`
	Method   Method                     `json:"method"`
	Protocol int                        `json:"protocol,omitempty"`
	Task     domain.Task                `json:"task,omitempty"`
	Params   map[string]json.RawMessage `json:"params,omitzero"`
	Seed     *int64                     `json:"seed,omitempty"`
	Horizon  int                        `json:"horizon,omitempty"`
	KeptRows []int                      `json:"keep,omitempty"`

	// The arrays are encoded by appendLine. One without a shape is left out.
	inputs, targets Array
}

// appendLine appends the request, a line break and any binary arrays.
func (r *request) appendLine(buffer []byte, isBinary bool) ([]byte, error) {
	header, err := json.Marshal(r)
	if err != nil {
		return nil, err
	}
	appendArray := Array.appendText
	if isBinary {
		appendArray = Array.appendShape
	}
	buffer = append(buffer, bytes.TrimSuffix(header, []byte("}"))...)
	if r.inputs.Shape != nil {
		buffer = appendArray(r.inputs, append(buffer, `,"X":`...))
	}
	if r.targets.Shape != nil {
		buffer = appendArray(r.targets, append(buffer, `,"y":`...))
	}
	buffer = append(buffer, "}\n"...)
	if isBinary {
		buffer = r.targets.appendBinary(r.inputs.appendBinary(buffer))
	}
	return buffer, nil
}

// reply is one line from a program.
type reply struct {
	ReplyTo string `json:"reply_to"`
	Error   string `json:"error"`

	Environment string     `json:"environment"`
	Options     stringList `json:"options"`
	signature

	LossCurve Array  `json:"loss_curve"`
	Values    *Array `json:"values"`
}

// signature is what the Python adapter reports of a class's constructor.
type signature struct {
	Arguments          []string `json:"arguments"`
	AcceptsAnyArgument bool     `json:"accepts_any_argument"`
}

// stringList also accepts a single string, as which R writes a list of one.
type stringList []string

// UnmarshalJSON implements json.Unmarshaler.
func (l *stringList) UnmarshalJSON(text []byte) error {
	if text[0] == '"' {
		text = fmt.Appendf(nil, "[%s]", text)
	}
	return json.Unmarshal(text, (*[]string)(l))
}

var replyKey = []byte(`"reply_to"`)

// nonFinitePattern matches the words that Python's json module writes where JSON has no number.
var nonFinitePattern = regexp.MustCompile(`([\[,:]\s*)-?(?:NaN|Infinity)\b`)

// parseReply returns nil for a line that is not the reply to the request with
// that id. The reply may follow output that lacked a line break.
func parseReply(line []byte, id string) (*reply, error) {
	if !bytes.Contains(line, []byte(id)) || !bytes.Contains(line, replyKey) {
		return nil, nil
	}
	parsed, err := findReply(line, id)
	if err != nil {
		parsed, err = findReply(nonFinitePattern.ReplaceAll(line, []byte("${1}null")), id)
	}
	if err != nil {
		return nil, fmt.Errorf("the reply is not valid (%w): %.200q", err, line)
	}
	return parsed, nil
}

func findReply(line []byte, id string) (*reply, error) {
	var firstErr error
	prefix, _, _ := bytes.Cut(line, replyKey)
	for offset, character := range prefix {
		if character != '{' {
			continue
		}
		var parsed reply
		err := json.NewDecoder(bytes.NewReader(line[offset:])).Decode(&parsed)
		if err == nil && parsed.ReplyTo == id {
			return &parsed, nil
		}
		if firstErr == nil {
			firstErr = err
		}
	}
	return nil, firstErr
}
