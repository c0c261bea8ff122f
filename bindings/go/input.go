package poolwright

// #include <stdlib.h>
// #include <poolwright/poolwright.h>
import "C"

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"strings"
	"unsafe"
)

// An Input is a [Path], [Text], a [Stream], an [Object], or a typed object such as a [Workload].
type Input interface{ source() (source, error) }

type source struct {
	name   string
	isPath bool
	text   []byte
	stream io.Reader
}

func (s source) source() (source, error) { return s, nil }

// Path is a file or a folder. Its format is known by its content.
func Path(path string) Input { return source{name: path, isPath: true} }

// Text is YAML, JSON, a table or metrics. Messages call it name.
func Text(name, text string) Input { return source{name: name, text: []byte(text)} }

// Stream is the same, read to its end. [Metrics] takes it piece by piece. A call looks at its context
// between reads, so close the reader to end one that blocks.
func Stream(name string, reader io.Reader) Input { return source{name: name, stream: reader} }

type object struct{ value any }

// Object is anything that encoding/json writes as a manifest or a list of them, such as client-go's types
// with their apiVersion and kind set.
func Object(value any) Input { return object{value} }

func (o object) source() (source, error) {
	text, err := json.Marshal(o.value)
	if err != nil {
		return source{}, refusal("bad-type", err.Error(), "give a value that can be written as JSON")
	}
	return source{text: text}, nil
}

// withSource gives use the input, and its name as C text.
func withSource(input Input, position int, use func(source, *C.char) error) error {
	if value := reflect.ValueOf(input); input == nil || (value.Kind() == reflect.Pointer && value.IsNil()) {
		return refusal("null-argument", fmt.Sprintf("input %d is nil", position), "leave it out")
	}
	found, err := input.source()
	if err != nil {
		return err
	}
	if strings.ContainsRune(found.name, 0) {
		return refusal("bad-value", fmt.Sprintf("the name %q holds a NUL", found.name), "correct it")
	}
	if found.name == "" && !found.isPath {
		found.name = fmt.Sprintf("<input %d>", position)
	}
	name := C.CString(found.name)
	defer C.free(unsafe.Pointer(name))
	return use(found, name)
}

// A watchedReader ends with its context.
type watchedReader struct {
	ctx    context.Context
	reader io.Reader
}

func (w watchedReader) Read(buffer []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	return w.reader.Read(buffer)
}

// The library refuses a text of this size, so no more of it need be read.
const tooLarge = 1<<30 + 1

// newInput's result is the caller's to free, even with an error.
func newInput(ctx context.Context, inputs []Input) (*C.pw_input, error) {
	all := C.pw_input_new()
	for k, input := range inputs {
		err := withSource(input, k+1, func(one source, name *C.char) (err error) {
			if one.stream != nil {
				if one.text, err = io.ReadAll(watchedReader{ctx, io.LimitReader(one.stream, tooLarge)}); err != nil {
					return fmt.Errorf("poolwright: reading %s: %w", one.name, err)
				}
			}
			if one.isPath && C.pw_input_add_path(all, name) == C.PW_OK {
				return nil
			}
			if !one.isPath && C.pw_input_add_text(all, name, chars(one.text), size(one.text)) == C.PW_OK {
				return nil
			}
			return ErrNoMemory
		})
		if err != nil {
			return all, err
		}
	}
	return all, nil
}
