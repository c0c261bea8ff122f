package poolwright

// #include <poolwright/poolwright.h>
import "C"

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
)

// withInput gives use the inputs, and both options as JSON.
func withInput(ctx context.Context, reading ReadOptions, options any, inputs []Input, use func(*C.pw_input, []byte, []byte) ([]byte, error)) ([]byte, error) {
	readText, err := encode(reading)
	if err != nil {
		return nil, err
	}
	text, err := encode(options)
	if err != nil {
		return nil, err
	}
	input, err := newInput(ctx, inputs)
	defer C.pw_input_free(input)
	if err != nil {
		return nil, err
	}
	return use(input, readText, text)
}

// Tune searches configurations of a stock autoscaler by simulating them, and gives the best as files.
func Tune(ctx context.Context, reading ReadOptions, options TuneOptions, inputs ...Input) (*Tuning, error) {
	tuning, err := decode[Tuning](withInput(ctx, reading, options, inputs, func(input *C.pw_input, r, o []byte) ([]byte, error) {
		var tuner *C.pw_tuner
		defer func() { C.pw_tuner_free(tuner) }()
		if _, err := call(ctx, func(control *C.pw_control, out **C.pw_doc) C.pw_status {
			return C.pw_tuner_new(input, chars(r), size(r), chars(o), size(o), control, &tuner, out)
		}); err != nil {
			return nil, err
		}
		return call(ctx, func(control *C.pw_control, out **C.pw_doc) C.pw_status { return C.pw_tune(tuner, control, out) })
	}))
	if err != nil {
		return nil, err
	}
	var runs struct{ Before, After json.RawMessage }
	if err := json.Unmarshal(tuning.text, &runs); err != nil {
		return nil, fmt.Errorf("%w: %v", ErrInternal, err)
	}
	tuning.Before.keep(standingAlone(runs.Before))
	tuning.After.keep(standingAlone(runs.After))
	return tuning, nil
}

// standingAlone is a member of a document, laid out as a document of its own.
func standingAlone(member []byte) []byte {
	return append(bytes.ReplaceAll(member, []byte("\n  "), []byte("\n")), '\n')
}

func export(ctx context.Context, reading ReadOptions, options any, inputs ...Input) ([]byte, error) {
	return withInput(ctx, reading, options, inputs, func(input *C.pw_input, r, o []byte) ([]byte, error) {
		return call(ctx, func(control *C.pw_control, out **C.pw_doc) C.pw_status {
			return C.pw_export(input, chars(r), size(r), chars(o), size(o), control, out)
		})
	})
}

// ExportFiles gives the inputs as files to commit, in the API versions that are served today.
func ExportFiles(ctx context.Context, reading ReadOptions, options ExportOptions, inputs ...Input) (*Export, error) {
	return decode[Export](export(ctx, reading, options, inputs...))
}

func writeFiles(ctx context.Context, saved []byte, folder string) error {
	_, err := export(ctx, ReadOptions{}, fields{"write": folder}, source{name: "<result>", text: saved})
	return err
}

// Write puts the files and changes.diff in a folder, each atomically. It never replaces an input, or a file
// that is not as an earlier export left it.
func (e *Export) Write(ctx context.Context, folder string) error {
	return writeFiles(ctx, e.text, folder)
}

// Write is as [Export.Write].
func (t *Tuning) Write(ctx context.Context, folder string) error {
	return writeFiles(ctx, t.text, folder)
}
