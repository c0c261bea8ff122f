package poolwright

// #include <poolwright/poolwright.h>
import "C"

import (
	"context"
	"runtime/cgo"
	"time"
)

// Progress is how far a call has got.
type Progress struct {
	Stage   string // A few words for a person.
	Elapsed time.Duration
	Done    float64 // The share of the work, from 0 to 1; negative if that is not known.
}

type progressKey struct{}

// WithProgress makes calls under the context report about 20 times a second, on the calling goroutine. If
// report panics or ends the goroutine, the call is stopped first.
func WithProgress(ctx context.Context, report func(Progress)) context.Context {
	return context.WithValue(ctx, progressKey{}, report)
}

// A relay takes progress from the goroutine that is in C to the caller's. No code of the caller's runs above
// C++ frames, which a panic or runtime.Goexit would abandon.
type relay struct {
	progress chan Progress
	left     chan struct{} // Closed when the caller stops listening.
}

//export poolwrightReport
func poolwrightReport(progress *C.pw_progress, handle C.uintptr_t) {
	r := cgo.Handle(handle).Value().(relay)
	elapsed := time.Duration(float64(progress.seconds) * float64(time.Second))
	select {
	case r.progress <- Progress{C.GoString(progress.stage), elapsed, float64(progress.done)}:
	case <-r.left:
	}
}

// follow reports progress until the call or the context ends.
func (r relay) follow(ctx context.Context, ended <-chan struct{}) {
	report, _ := ctx.Value(progressKey{}).(func(Progress))
	for {
		select {
		case progress := <-r.progress:
			if report != nil {
				report(progress)
			}
		case <-ctx.Done():
			return
		case <-ended:
			return
		}
	}
}
