package poolwright

// Each option is described in docs/results.md, under its JSON name. A zero value is the default. Where zero is
// itself a useful value, the field is a pointer; see [Ptr].

import (
	"encoding/json"
	"strconv"
	"time"
)

// Ptr is for options that are pointers.
func Ptr[T any](value T) *T { return &value }

// Duration is a length of time, as options take it. The library gets it rounded to seconds.
type Duration time.Duration

// DurationOf is for options that are durations.
func DurationOf(d time.Duration) *Duration { return Ptr(Duration(d)) }

// MarshalJSON writes whole seconds.
func (d Duration) MarshalJSON() ([]byte, error) {
	return json.Marshal(int64(time.Duration(d).Round(time.Second) / time.Second))
}

// Autoscaler names a model of one.
type Autoscaler string

const (
	Karpenter         Autoscaler = "karpenter"
	ClusterAutoscaler Autoscaler = "cluster-autoscaler"
	GKE               Autoscaler = "gke"
	Poolwright        Autoscaler = "poolwright"
	NodePerPod        Autoscaler = "node-per-pod"
	HPA               Autoscaler = "hpa" // For Decide only.
)

// ReadOptions say which prices to use, and how to read job tables.
type ReadOptions struct {
	Catalog      []string          `json:"catalog,omitempty"` // "aws", "gcp", "azure", "all" or paths.
	Region       string            `json:"region,omitempty"`
	Spot         *bool             `json:"spot,omitempty"`
	Today        string            `json:"today,omitempty"` // YYYY-MM-DD, by which prices are judged old.
	Columns      map[string]string `json:"columns,omitempty"`
	CPUPerGPU    string            `json:"cpu_per_gpu,omitempty"`
	MemoryPerGPU string            `json:"memory_per_gpu,omitempty"`
	GPUsPerPod   int64             `json:"gpus_per_pod,omitempty"`
}

// PlanOptions are those of [Scenario.Plan].
type PlanOptions struct {
	Effort           float64  `json:"effort,omitempty"`
	Threads          int      `json:"threads,omitempty"`
	TimeLimitSeconds *float64 `json:"time_limit_seconds,omitempty"` // Unlike a deadline, it keeps the best plan.
	SwapGPUs         bool     `json:"swap_gpus,omitempty"`
}

// SelectOptions give a pod, or the name of a workload, and the nodes to choose among.
type SelectOptions struct {
	Workload      string            `json:"workload,omitempty"`
	CPU           string            `json:"cpu,omitempty"`
	Memory        string            `json:"memory,omitempty"`
	GPUs          string            `json:"gpus,omitempty"` // Such as "1" or "A100:8".
	Resources     map[string]string `json:"resources,omitempty"`
	Replicas      int64             `json:"replicas,omitempty"`
	Pool          string            `json:"pool,omitempty"`
	GPUModels     []string          `json:"gpu_models,omitempty"`
	GPUsPerNode   int64             `json:"gpus_per_node,omitempty"`
	GPUMemoryGB   int64             `json:"gpu_memory_gb,omitempty"`
	Arch          string            `json:"arch,omitempty"`
	NetworkGbps   float64           `json:"network_gbps,omitempty"`
	EFA           bool              `json:"efa,omitempty"`
	CapacityTypes []string          `json:"capacity_types,omitempty"`
}

// CheckOptions are those of [Scenario.Check].
type CheckOptions struct {
	Ignore        []string `json:"ignore,omitempty"`
	Explain       string   `json:"explain,omitempty"`
	InstanceType  string   `json:"instance_type,omitempty"`
	BudgetPerHour *Money   `json:"budget_per_hour,omitempty"`
}

// Conditions are those of the cloud and the jobs that an autoscaler works in.
type Conditions struct {
	Boot         *Duration `json:"boot,omitempty"`
	DevicePlugin *Duration `json:"device_plugin,omitempty"`
	Pull         *Duration `json:"pull,omitempty"`
	Checkpoint   *Duration `json:"checkpoint,omitempty"`
	UpgradeEvery *Duration `json:"upgrade_every,omitempty"`
	Seed         *int64    `json:"seed,omitempty"`
}

// Mishaps are rates, for each node and hour.
type Mishaps struct {
	SpotInterruptionsPerHour float64 `json:"spot_interruptions_per_hour,omitempty"`
	NodeFailuresPerHour      float64 `json:"node_failures_per_hour,omitempty"`
}

// SimulateOptions are those of [Scenario.Simulate].
type SimulateOptions struct {
	Conditions
	Mishaps
	Autoscaler Autoscaler   `json:"autoscaler,omitempty"`
	Versus     []Autoscaler `json:"versus,omitempty"`
	Seeds      int          `json:"seeds,omitempty"`
	Until      *Duration    `json:"until,omitempty"`
	Forecast   *Duration    `json:"forecast,omitempty"` // The period with which loads repeat. 0 is the usual one.
	Log        bool         `json:"log,omitempty"`
	Threads    int          `json:"threads,omitempty"`
}

// DecideOptions are those of [Scenario.Decide].
type DecideOptions struct {
	Conditions
	Autoscaler Autoscaler `json:"autoscaler,omitempty"`
	Now        time.Time  `json:"-"`
	// That of the last decision, for one more step. If nil, the autoscaler is followed until it first acts.
	State      map[string]string `json:"state"`
	OutOfStock []NewNodes        `json:"out_of_stock,omitempty"` // Launches that the cloud refused.
	Metrics    map[string]string `json:"metrics,omitempty"`      // For HPAs.
}

// MarshalJSON writes the options as the library takes them.
func (o DecideOptions) MarshalJSON() ([]byte, error) {
	type plain DecideOptions
	now := ""
	if !o.Now.IsZero() {
		now = strconv.FormatInt(o.Now.Unix(), 10)
	}
	return json.Marshal(struct {
		plain
		Now string `json:"now,omitempty"`
	}{plain(o), now})
}

// MetricsOptions say how to read GPU metrics.
type MetricsOptions struct {
	Unit    string            `json:"unit,omitempty"` // "percent" or "ratio".
	Columns map[string]string `json:"columns,omitempty"`
}

// UsageOptions are those of [Metrics.Usage].
type UsageOptions struct {
	IdleBelow  *float64  `json:"idle_below,omitempty"`
	Interval   *Duration `json:"interval,omitempty"`
	GPUModel   string    `json:"gpu_model,omitempty"`
	MinHistory *Duration `json:"min_history,omitempty"`
}

// ExportOptions are those of [ExportFiles].
type ExportOptions struct {
	Cluster string `json:"cluster,omitempty"`
}

// TuneOptions are those of [Tune].
type TuneOptions struct {
	Conditions
	Mishaps
	ExportOptions
	Autoscaler     Autoscaler `json:"autoscaler,omitempty"`
	MaxPools       int        `json:"max_pools,omitempty"`
	MaxWait        *Duration  `json:"max_wait,omitempty"`
	Budget         Money      `json:"budget,omitempty"` // For a month.
	CommitDiscount float64    `json:"commit_discount,omitempty"`
	HoldOut        *float64   `json:"hold_out,omitempty"`
	Effort         float64    `json:"effort,omitempty"`
	Threads        int        `json:"threads,omitempty"`
}

// encode fails only on a number that is not finite.
func encode(options any) ([]byte, error) {
	text, err := json.Marshal(options)
	if err != nil {
		return nil, refusal("bad-option", err.Error(), "give a finite number")
	}
	return text, nil
}
