package poolwright

// #include <poolwright/poolwright.h>
import "C"

import (
	"context"
	"runtime"
	"sync"
)

// Scenario is a catalog, pools and workloads. It never changes, and any number of goroutines may use it.
type Scenario struct {
	mutex  sync.RWMutex
	handle *C.pw_scenario
}

// Read makes a scenario, which the caller should close.
func Read(ctx context.Context, options ReadOptions, inputs ...Input) (*Scenario, error) {
	input, err := newInput(ctx, inputs)
	defer C.pw_input_free(input)
	if err != nil {
		return nil, err
	}
	return read(ctx, options, input)
}

func read(ctx context.Context, options ReadOptions, input *C.pw_input) (*Scenario, error) {
	text, err := encode(options)
	if err != nil {
		return nil, err
	}
	s := &Scenario{}
	runtime.SetFinalizer(s, (*Scenario).Close)
	_, err = call(ctx, func(control *C.pw_control, out **C.pw_doc) C.pw_status {
		var handle *C.pw_scenario
		status := C.pw_scenario_read(input, chars(text), size(text), control, &handle, out)
		s.handle = handle
		return status
	})
	if err != nil {
		return nil, err
	}
	return s, nil
}

// Close waits for the calls that are running, and frees the scenario. It may be called again, but not from a
// progress function.
func (s *Scenario) Close() error {
	if s != nil {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		C.pw_scenario_free(s.handle)
		s.handle = nil
	}
	return nil
}

type verb func(s *C.pw_scenario, options *C.char, length C.size_t, control *C.pw_control, out **C.pw_doc) C.pw_status

func (s *Scenario) ask(ctx context.Context, options any, function verb) ([]byte, error) {
	text, err := encode(options)
	if err != nil {
		return nil, err
	}
	if s == nil {
		return nil, ErrClosed
	}
	s.mutex.RLock()
	defer s.mutex.RUnlock()
	if s.handle == nil {
		return nil, ErrClosed
	}
	return call(ctx, func(control *C.pw_control, out **C.pw_doc) C.pw_status {
		return function(s.handle, chars(text), size(text), control, out)
	})
}

// Inspect says what was read, and what is not modelled.
func (s *Scenario) Inspect(ctx context.Context) (*Inspection, error) {
	return decode[Inspection](s.ask(ctx, struct{}{},
		func(s *C.pw_scenario, o *C.char, n C.size_t, c *C.pw_control, out **C.pw_doc) C.pw_status {
			return C.pw_inspect(s, o, n, c, out)
		}))
}

// Select ranks instance types for one kind of pod.
func (s *Scenario) Select(ctx context.Context, options SelectOptions) (*Selection, error) {
	return decode[Selection](s.ask(ctx, options,
		func(s *C.pw_scenario, o *C.char, n C.size_t, c *C.pw_control, out **C.pw_doc) C.pw_status {
			return C.pw_select(s, o, n, c, out)
		}))
}

// Plan chooses the cheapest nodes. Pods that cannot be placed are no error.
func (s *Scenario) Plan(ctx context.Context, options PlanOptions) (*Plan, error) {
	return decode[Plan](s.ask(ctx, options,
		func(s *C.pw_scenario, o *C.char, n C.size_t, c *C.pw_control, out **C.pw_doc) C.pw_status {
			return C.pw_plan(s, o, n, c, out)
		}))
}

// Verify rechecks a plan and its bound, from the plan's JSON.
func (s *Scenario) Verify(ctx context.Context, plan []byte) (*Verification, error) {
	return decode[Verification](s.ask(ctx, struct{}{},
		func(s *C.pw_scenario, o *C.char, n C.size_t, c *C.pw_control, out **C.pw_doc) C.pw_status {
			return C.pw_verify(s, chars(plan), size(plan), o, n, c, out)
		}))
}

func (s *Scenario) check(ctx context.Context, options CheckOptions, format string) ([]byte, error) {
	all := struct {
		CheckOptions
		Format string `option:"format"`
	}{options, format}
	return s.ask(ctx, all,
		func(s *C.pw_scenario, o *C.char, n C.size_t, c *C.pw_control, out **C.pw_doc) C.pw_status {
			return C.pw_check(s, o, n, c, out)
		})
}

// Check finds what will fail, waste money or end a job. Findings are no error; see [Report.Passed].
func (s *Scenario) Check(ctx context.Context, options CheckOptions) (*Report, error) {
	return decode[Report](s.check(ctx, options, "json"))
}

// CheckSARIF gives the same findings as a SARIF 2.1.0 log.
func (s *Scenario) CheckSARIF(ctx context.Context, options CheckOptions) ([]byte, error) {
	return s.check(ctx, options, "sarif")
}

// Passed says whether no finding is an error.
func (r *Report) Passed() bool {
	for _, finding := range r.Findings {
		if finding.Severity == "error" {
			return false
		}
	}
	return true
}

// Simulate replays the jobs under an autoscaler. Jobs that cannot finish are no error.
func (s *Scenario) Simulate(ctx context.Context, options SimulateOptions) (*Simulation, error) {
	return decode[Simulation](s.ask(ctx, options,
		func(s *C.pw_scenario, o *C.char, n C.size_t, c *C.pw_control, out **C.pw_doc) C.pw_status {
			return C.pw_simulate(s, o, n, c, out)
		}))
}

// Decide says what an autoscaler does next in the scenario's cluster.
func (s *Scenario) Decide(ctx context.Context, options DecideOptions) (*Decision, error) {
	return decode[Decision](s.ask(ctx, options,
		func(s *C.pw_scenario, o *C.char, n C.size_t, c *C.pw_control, out **C.pw_doc) C.pw_status {
			return C.pw_decide(s, o, n, c, out)
		}))
}
