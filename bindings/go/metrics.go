package poolwright

// #include <poolwright/poolwright.h>
import "C"

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"runtime"
	"sync"
)

// Metrics is GPU metrics, read as they are added. Any number of goroutines may use it; while one
// adds, the others wait, whatever their contexts.
type Metrics struct {
	mutex  sync.RWMutex
	handle *C.pw_metrics
	added  int
	spoilt bool // Whether an Add ended early.
}

// NewMetrics makes an empty set, which the caller should close.
func NewMetrics(options MetricsOptions) (*Metrics, error) {
	text, err := encode(options)
	if err != nil {
		return nil, err
	}
	var handle *C.pw_metrics
	_, err = call(context.Background(), func(_ *C.pw_control, out **C.pw_doc) C.pw_status {
		return C.pw_metrics_new(chars(text), size(text), &handle, out)
	})
	if err != nil {
		return nil, err
	}
	m := &Metrics{handle: handle}
	runtime.SetFinalizer(m, (*Metrics).Close)
	return m, nil
}

// Close is as [Scenario.Close].
func (m *Metrics) Close() error {
	if m != nil {
		m.mutex.Lock()
		defer m.mutex.Unlock()
		C.pw_metrics_free(m.handle)
		m.handle = nil
	}
	return nil
}

// Add reads metrics, and keeps any manifests for [Metrics.Usage]. After an error the set may be incomplete,
// so it can only be closed.
func (m *Metrics) Add(ctx context.Context, inputs ...Input) error {
	if m == nil {
		return ErrClosed
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if err := m.usable(); err != nil {
		return err
	}
	m.spoilt = true
	for _, input := range inputs {
		m.added++
		if err := withSource(input, m.added, func(one source, name *C.char) error { return m.add(ctx, one, name) }); err != nil {
			return err
		}
	}
	m.spoilt = false
	return nil
}

func (m *Metrics) usable() error {
	if m.handle == nil {
		return ErrClosed
	}
	if m.spoilt {
		return refusal("no-metrics", "an earlier Add failed, so these metrics are incomplete", "make a new set")
	}
	return nil
}

func (m *Metrics) add(ctx context.Context, one source, name *C.char) error {
	if one.isPath {
		_, err := call(ctx, func(control *C.pw_control, out **C.pw_doc) C.pw_status {
			return C.pw_metrics_add_path(m.handle, name, control, out)
		})
		return err
	}
	if one.stream == nil {
		one.stream = bytes.NewReader(one.text)
	}
	buffer := make([]byte, 1<<18)
	for last := C.int32_t(0); last == 0; {
		length, err := one.stream.Read(buffer)
		if err == io.EOF {
			last = 1
		} else if err != nil {
			return fmt.Errorf("poolwright: reading %s: %w", one.name, err)
		}
		if _, err = call(ctx, func(control *C.pw_control, out **C.pw_doc) C.pw_status {
			return C.pw_metrics_feed(m.handle, name, chars(buffer), C.size_t(length), last, control, out)
		}); err != nil {
			return err
		}
	}
	return nil
}

// Usage says how busy the GPUs were, what the idle ones cost, and what to request instead.
func (m *Metrics) Usage(ctx context.Context, reading ReadOptions, options UsageOptions) (*Usage, error) {
	if m == nil {
		return nil, ErrClosed
	}
	m.mutex.RLock()
	defer m.mutex.RUnlock()
	if err := m.usable(); err != nil {
		return nil, err
	}
	input := C.pw_input_new()
	defer C.pw_input_free(input)
	if C.pw_metrics_other_sources(m.handle, input) != C.PW_OK {
		return nil, ErrNoMemory
	}
	scenario, err := read(ctx, reading, input)
	if err != nil {
		return nil, err
	}
	defer scenario.Close()
	return decode[Usage](scenario.ask(ctx, options,
		func(s *C.pw_scenario, o *C.char, n C.size_t, c *C.pw_control, out **C.pw_doc) C.pw_status {
			return C.pw_usage(s, m.handle, o, n, c, out)
		}))
}
