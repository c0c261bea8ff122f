package poolwright

/*
#cgo pkg-config: poolwright
#include <poolwright/poolwright.h>

pw_control* new_control(uintptr_t handle);
*/
import "C"

import (
	"context"
	"encoding/json"
	"fmt"
	"runtime/cgo"
	"unsafe"
)

// The release whose documents have every field of this package's results.
const neededMajor, neededMinor = 0, 1

// Version is that of the C library, such as "0.1.0".
func Version() string { return C.GoString(C.pw_version()) }

var versionErr = checkVersion(Version())

func checkVersion(version string) error {
	var major, minor int
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err != nil || major < neededMajor ||
		(major == neededMajor && minor < neededMinor) {
		return fmt.Errorf("poolwright: libpoolwright is %s, and this package needs %d.%d or later",
			version, neededMajor, neededMinor)
	}
	return nil
}

// call runs one function of the library, and returns its document, if it gives one.
func call(ctx context.Context, function func(*C.pw_control, **C.pw_doc) C.pw_status) ([]byte, error) {
	if versionErr != nil {
		return nil, versionErr
	}
	if err := ctx.Err(); err != nil {
		return nil, fmt.Errorf("poolwright: %w", err)
	}
	r := relay{make(chan Progress), make(chan struct{})}
	handle := cgo.NewHandle(r)
	defer handle.Delete()
	control := C.new_control(C.uintptr_t(handle))
	if control == nil {
		return nil, ErrNoMemory
	}
	defer C.pw_control_free(control)

	var status C.pw_status
	var text []byte
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		var out *C.pw_doc
		status = function(control, &out)
		text = append(text, unsafe.Slice((*byte)(unsafe.Pointer(C.pw_doc_json(out))), C.pw_doc_size(out))...)
		C.pw_doc_free(out)
	}()
	func() {
		defer func() {
			C.pw_control_cancel(control)
			close(r.left)
			<-ended
		}()
		r.follow(ctx, ended)
	}()
	switch status {
	case C.PW_OK:
		return text, nil
	case C.PW_CANCELLED:
		return nil, fmt.Errorf("poolwright: %w", ctx.Err())
	case C.PW_NO_MEMORY:
		return nil, ErrNoMemory
	default:
		return nil, errorOf(text, status == C.PW_INVALID_INPUT)
	}
}

// chars lends bytes to C for one call.
func chars(bytes []byte) *C.char {
	if len(bytes) == 0 {
		return nil
	}
	return (*C.char)(unsafe.Pointer(&bytes[0]))
}

func size(bytes []byte) C.size_t { return C.size_t(len(bytes)) }

type document struct{ text []byte }

// JSON is the result as the library wrote it, and as the command line prints it. Store this: encoding/json
// would write only the typed fields, and so no plan that can be verified.
func (d *document) JSON() []byte { return append([]byte(nil), d.text...) }

func (d *document) keep(text []byte) { d.text = text }

// decode gives a call's result.
func decode[T any, P interface {
	*T
	keep([]byte)
}](text []byte, err error) (*T, error) {
	if err != nil {
		return nil, err
	}
	result := new(T)
	if err := json.Unmarshal(text, result); err != nil {
		return nil, fmt.Errorf("%w: %v", ErrInternal, err)
	}
	P(result).keep(text)
	return result, nil
}
