package poolwright

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"time"
)

var background = context.Background()

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// With this many shapes, and a high effort, the search outlasts any test.
func hardScenario() *Scenario {
	var inputs []Input
	for k := 0; k < 300; k++ {
		cpu, memory := fmt.Sprint(300+k*7919%8700, "m"), fmt.Sprint(500+k*104729%39500, "Mi")
		inputs = append(inputs, Workload{Name: fmt.Sprint("j", k), Replicas: int64(1 + k%5), CPU: cpu, Memory: memory})
	}
	return must(Read(background, ReadOptions{}, inputs...))
}

func smallScenario() *Scenario {
	group := NodeGroup{Name: "g", InstanceType: "g5.xlarge", MaxNodes: 4, Taints: []Taint{{Key: "gpu"}}}
	pods := Workload{Name: "w", Replicas: 3, GPUs: 1, GPUModels: []string{"A10G"}, Gang: true, Tolerations: []Toleration{{Key: "gpu"}}}
	return must(Read(background, ReadOptions{}, group, pods))
}

func TestEveryOptionIsKnownToTheLibrary(t *testing.T) {
	s := smallScenario()
	defer s.Close()
	hour, instant, seed := Ptr(time.Hour), Ptr[time.Duration](0), Ptr[int64](2)
	conditions := Conditions{instant, instant, instant, hour, hour}
	must(s.Plan(background, PlanOptions{0.5, 1, Ptr(time.Minute), true}))
	must(s.Check(background, CheckOptions{Ignore: []string{"hpa-rivals"}, Explain: "default/w", InstanceType: "g5.xlarge"}))
	must(s.Select(background, SelectOptions{"", "1", "1Gi", "1", map[string]string{"pods": "0"}, 2, "g", []string{"A10G"}, 1, 8, "amd64", 1, true, []string{"spot"}}))
	run := must(s.Simulate(background, SimulateOptions{conditions, 1e-9, 1e-9, seed, ClusterAutoscaler, []Autoscaler{Karpenter}, 2, hour, nil, true, 1}))
	if run.DurationSeconds != 3600 || len(run.Comparison) != 3 || len(run.Log.Nodes) != 3 {
		t.Errorf("the options of Simulate gave %s", run.JSON())
	}
	table := Text("jobs", "name,at,duration,gpus\na,0,1h,16\n")
	reading := ReadOptions{[]string{"aws"}, "us-east-1", Ptr(false), "2026-08-01", map[string]string{"submit": "at"}, "3", "13Gi", 8}
	tuning := must(Tune(background, reading, TuneOptions{conditions, ExportOptions{"prod"}, 1e-9, 1e-9, seed, Karpenter, 3, hour, Ptr(9000 * Dollar), 0.1, Ptr(0.0), 0.1, 1}, table))
	folder := t.TempDir()
	if err := tuning.Write(background, folder); err != nil {
		t.Fatal(err)
	}
	if class := string(must(os.ReadFile(filepath.Join(folder, "node-classes.yaml")))); !strings.Contains(class, "KarpenterNodeRole-prod") {
		t.Errorf("the node class is %s", class)
	}
}

func TestOnlyOptionsThatAreSetAreSent(t *testing.T) {
	for want, options := range map[string]any{
		`{}`:                                 DecideOptions{},
		`{"now":"5","state":{}}`:             DecideOptions{Now: time.Unix(5, 0), State: map[string]string{}},
		`{"boot":0,"until":2}`:               SimulateOptions{Conditions: Conditions{Boot: Ptr[time.Duration](0)}, Until: Ptr(1600 * time.Millisecond)},
		`{"time_limit_seconds":0.25}`:        PlanOptions{TimeLimit: Ptr(250 * time.Millisecond)},
		`{"budget_per_month":9.00,"seed":0}`: TuneOptions{BudgetPerMonth: Ptr(9 * Dollar), Seed: Ptr[int64](0)},
	} {
		if text := string(must(encode(options))); text != want {
			t.Errorf("%s, not %s", text, want)
		}
	}
}

func TestATuningsRunsHaveTheirOwnDocuments(t *testing.T) {
	tuning := must(Tune(background, ReadOptions{}, TuneOptions{Effort: 0.1}, Workload{Name: "w", Replicas: 2, GPUs: 1}))
	for _, run := range []*Simulation{&tuning.Before, &tuning.After} {
		text := run.JSON()
		if again := must(decode[Simulation](text, nil)); again.Cost != run.Cost || again.Autoscaler != tuning.Autoscaler {
			t.Errorf("a run that cost %v has %s", run.Cost, text)
		}
		if !strings.HasPrefix(string(text), "{\n  \"schema\": \"poolwright.simulation/v1\"") {
			t.Errorf("it is laid out as %s", text)
		}
	}
}

func TestAReportFailsOnAnErrorAndComesAsSARIF(t *testing.T) {
	s := smallScenario()
	defer s.Close()
	if report := must(s.Check(background, CheckOptions{})); !report.Passed() {
		t.Errorf("%s did not pass", report.JSON())
	}
	tight := CheckOptions{BudgetPerHour: Ptr(Dollar)} // Four g5.xlarge cost $4.024.
	if must(s.Check(background, tight)).Passed() {
		t.Error("it passed over its budget")
	}
	if log := string(must(s.CheckSARIF(background, tight))); !strings.Contains(log, `"2.1.0"`) || !strings.Contains(log, "over-budget") {
		t.Errorf("the log is %s", log)
	}
}

func TestAContextEndsACall(t *testing.T) {
	s := hardScenario()
	defer s.Close()
	ctx, cancel := context.WithCancel(background)
	defer cancel()
	if _, err := s.Plan(WithProgress(ctx, func(Progress) { cancel() }), PlanOptions{Effort: 1000}); !errors.Is(err, context.Canceled) {
		t.Errorf("after a cancel: %v", err)
	}
	ctx, cancel = context.WithTimeout(background, 50*time.Millisecond)
	defer cancel()
	if _, err := s.Plan(ctx, PlanOptions{Effort: 1000}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("after a deadline: %v", err)
	}
}

func TestAPanicInProgressReachesTheCallerAndLeavesTheScenarioUsable(t *testing.T) {
	s := hardScenario()
	defer s.Close()
	defer func() {
		if value := recover(); value != "stop" {
			t.Errorf("recovered %v", value)
		}
		if count := len(must(s.Inspect(background)).Workloads); count != 300 {
			t.Errorf("%d workloads", count)
		}
	}()
	_, _ = s.Plan(WithProgress(background, func(Progress) { panic("stop") }), PlanOptions{Effort: 1000})
}

func TestAProgressFunctionThatEndsItsGoroutineLeavesNoThread(t *testing.T) {
	s := hardScenario()
	defer s.Close()
	threads := func() int { return len(must(os.ReadDir("/proc/self/task"))) }
	before := threads()
	const calls = 8
	for k := 0; k < calls; k++ {
		ended := make(chan struct{})
		go func() {
			defer close(ended)
			ctx := WithProgress(background, func(p Progress) {
				if p.Stage == "searching" {
					runtime.Goexit()
				}
			})
			_, _ = s.Plan(ctx, PlanOptions{Effort: 1000, Threads: 8})
			t.Error("the call returned")
		}()
		<-ended
	}
	if grown := threads() - before; grown >= 2*calls { // Go may start a few of its own.
		t.Errorf("%d more threads", grown)
	}
}

type endless struct{ then func() }

func (e endless) Read(buffer []byte) (int, error) {
	e.then()
	return copy(buffer, "# more\n"), nil
}

func TestReadingAStreamEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(background)
	if _, err := Read(ctx, ReadOptions{}, Stream("endless", endless{cancel})); !errors.Is(err, context.Canceled) {
		t.Errorf("it gave %v", err)
	}
}

func TestCloseIsSafeAmidCallsAndAfterItself(t *testing.T) {
	s := smallScenario()
	var group sync.WaitGroup
	for k := 0; k < 8; k++ {
		group.Add(1)
		go func(closes bool) {
			defer group.Done()
			for {
				plan, err := s.Plan(background, PlanOptions{})
				if errors.Is(err, ErrClosed) {
					return
				}
				// Three g5.xlarge, at $1.006.
				if err != nil || plan.CostPerHour != 3_018_000 {
					t.Errorf("%v, %v", plan, err)
					return
				}
				if closes {
					s.Close()
				}
			}
		}(k >= 6)
	}
	group.Wait()
	var none *Scenario
	if _, err := none.Inspect(background); !errors.Is(err, ErrClosed) || none.Close() != nil {
		t.Errorf("a nil scenario gave %v", err)
	}
}

func TestBadArgumentsAreInputErrors(t *testing.T) {
	for _, input := range []Input{nil, (*Workload)(nil), NodeGroup{Name: "a", InstanceType: "m6a.large"}, Path("a\x00b"), Path(""), Object(func() {}), Text("f", "\xff\x00\x01"), Text("", "")} {
		if _, err := Read(background, ReadOptions{}, input); !errors.Is(err, ErrInvalidInput) {
			t.Errorf("%v gave %v", input, err)
		}
	}
	s := smallScenario()
	defer s.Close()
	if _, err := s.Plan(background, PlanOptions{Effort: math.NaN()}); !errors.Is(err, ErrInvalidInput) {
		t.Errorf("NaN gave %v", err)
	}
	if _, err := s.Verify(background, nil); !errors.Is(err, ErrInvalidInput) {
		t.Errorf("no plan gave %v", err)
	}
}

func TestAStreamThatFailsGivesItsErrorAndNoReport(t *testing.T) {
	m := must(NewMetrics(MetricsOptions{Unit: "percent", Columns: map[string]string{"uuid": "card"}}))
	defer m.Close()
	rows := "time,card,utilization\n0,a,1\n3600,a,1\n"
	if err := m.Add(background, Stream("whole", iotest.OneByteReader(strings.NewReader(rows)))); err != nil {
		t.Fatal(err)
	}
	usage := must(m.Usage(background, ReadOptions{}, UsageOptions{Ptr(0.5), Ptr(30 * time.Second), "T4", Ptr[time.Duration](0)}))
	if total := usage.Total; total.MeanUtilization != 0.01 || *total.Cost != 2*526_000 {
		t.Errorf("%+v", total)
	}
	broken := io.MultiReader(strings.NewReader(rows), iotest.ErrReader(io.ErrUnexpectedEOF))
	if err := m.Add(background, Stream("cut", broken)); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("a stream that was cut gave %v", err)
	}
	if err := m.Add(background, Text("cut", "7200,a,1\n")); !errors.Is(err, ErrInvalidInput) {
		t.Errorf("going on with it gave %v", err)
	}
	if _, err := m.Usage(background, ReadOptions{}, UsageOptions{}); !errors.Is(err, ErrInvalidInput) {
		t.Errorf("incomplete metrics gave %v", err)
	}
}

func TestMoneyIsExact(t *testing.T) {
	for text, want := range map[string]string{"0": "$0.00", "2.012": "$2.012", "-0.000001": "-$0.000001", "9007199254.740993": "$9007199254.740993"} {
		var m Money
		if err := json.Unmarshal([]byte(text), &m); err != nil || m.String() != want {
			t.Errorf("%s gave %v, %v", text, m, err)
		}
	}
	if json.Unmarshal([]byte("1e30"), new(Money)) == nil {
		t.Error("1e30 was taken")
	}
}

func TestAnOlderLibraryIsRefused(t *testing.T) {
	for version, serves := range map[string]bool{"0.1.0": true, "0.12.3": true, "0.0.9": false, "1.0.0": true, "": false} {
		if (checkVersion(version) == nil) != serves {
			t.Errorf("%q: %v", version, checkVersion(version))
		}
	}
}
