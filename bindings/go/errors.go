package poolwright

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

var (
	// ErrInvalidInput matches every [*InputError].
	ErrInvalidInput = errors.New("poolwright: invalid input")
	// ErrClosed is for a [Scenario] or [Metrics] that has been closed.
	ErrClosed = errors.New("poolwright: closed")
	// ErrNoMemory leaves the library usable.
	ErrNoMemory = errors.New("poolwright: out of memory")
	// ErrInternal is a fault in poolwright.
	ErrInternal = errors.New("poolwright: internal error")
)

// InputError says why an input or an option cannot be used, with a diagnostic for each object at fault.
type InputError struct {
	Diagnostics []Diagnostic `json:"diagnostics"`
}

func (e *InputError) Error() string {
	lines := make([]string, len(e.Diagnostics))
	for k, one := range e.Diagnostics {
		lines[k] = one.Text
	}
	return strings.Join(lines, "\n")
}

// Is reports whether target is [ErrInvalidInput].
func (e *InputError) Is(target error) bool { return target == ErrInvalidInput }

func errorOf(text []byte, ofInput bool) error {
	found := &InputError{}
	if err := json.Unmarshal(text, found); err != nil {
		return fmt.Errorf("%w: %v", ErrInternal, err)
	}
	if ofInput {
		return found
	}
	return fmt.Errorf("%w: %v", ErrInternal, found)
}

// refusal is for a fault that is found before the library is called.
func refusal(code, message, remedy string) error {
	text := fmt.Sprintf("error[%s]: %s; %s", code, message, remedy)
	return &InputError{[]Diagnostic{{Code: code, Message: message, Remedy: remedy, Text: text}}}
}
