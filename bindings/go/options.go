package poolwright

// docs/results.md lists each option under the name in its tag, and links to the page that says what it means.
// A zero value is the default. Where zero is itself a useful value, the field is a pointer; see [Ptr]. Every
// duration but TimeLimit is rounded to seconds.

import "time"

// Ptr is for options that are pointers.
func Ptr[T any](value T) *T { return &value }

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

// ReadOptions say which prices to use, and how to read job tables. See docs/prices.md and docs/simulate.md.
type ReadOptions struct {
	Catalog      []string          `option:"catalog"` // "aws", "gcp", "azure", "all" or paths.
	Region       string            `option:"region"`
	Spot         *bool             `option:"spot"`
	Today        string            `option:"today"` // YYYY-MM-DD, by which prices are judged old.
	Columns      map[string]string `option:"columns"`
	CPUPerGPU    string            `option:"cpu_per_gpu"`
	MemoryPerGPU string            `option:"memory_per_gpu"`
	GPUsPerPod   int64             `option:"gpus_per_pod"`
}

// PlanOptions are those of [Scenario.Plan]. See docs/plan.md.
type PlanOptions struct {
	Effort    float64        `option:"effort"`
	Threads   int            `option:"threads"`
	TimeLimit *time.Duration `option:"time_limit_seconds"` // Unlike a deadline, it keeps the best plan.
	SwapGPUs  bool           `option:"swap_gpus"`
}

// SelectOptions give a pod, or the name of a workload, and the nodes to choose among. See docs/select.md.
type SelectOptions struct {
	Workload      string            `option:"workload"`
	CPU           string            `option:"cpu"`
	Memory        string            `option:"memory"`
	GPUs          string            `option:"gpus"` // Such as "1" or "A100:8".
	Resources     map[string]string `option:"resources"`
	Replicas      int64             `option:"replicas"`
	Pool          string            `option:"pool"`
	GPUModels     []string          `option:"gpu_models"`
	GPUsPerNode   int64             `option:"gpus_per_node"`
	GPUMemoryGB   int64             `option:"gpu_memory_gb"`
	Arch          string            `option:"arch"`
	NetworkGbps   float64           `option:"network_gbps"`
	EFA           bool              `option:"efa"`
	CapacityTypes []string          `option:"capacity_types"`
}

// CheckOptions are those of [Scenario.Check]. See docs/check.md.
type CheckOptions struct {
	Ignore        []string `option:"ignore"`
	Explain       string   `option:"explain"`
	InstanceType  string   `option:"instance_type"`
	BudgetPerHour *Money   `option:"budget_per_hour"`
}

// Conditions are those of the cloud and the jobs that an autoscaler works in. See docs/simulate.md.
type Conditions struct {
	Boot         *time.Duration `option:"boot"`
	DevicePlugin *time.Duration `option:"device_plugin"`
	Pull         *time.Duration `option:"pull"`
	Checkpoint   *time.Duration `option:"checkpoint"`
	UpgradeEvery *time.Duration `option:"upgrade_every"`
}

// SimulateOptions are those of [Scenario.Simulate]. See docs/simulate.md.
type SimulateOptions struct {
	Conditions
	SpotInterruptionsPerHour float64        `option:"spot_interruptions_per_hour"` // Of each spot node.
	NodeFailuresPerHour      float64        `option:"node_failures_per_hour"`      // Of each node.
	Seed                     *int64         `option:"seed"`
	Autoscaler               Autoscaler     `option:"autoscaler"`
	Versus                   []Autoscaler   `option:"versus"`
	Seeds                    int            `option:"seeds"`
	Until                    *time.Duration `option:"until"`
	Forecast                 *time.Duration `option:"forecast"` // The period with which loads repeat. 0 is the usual one.
	Log                      bool           `option:"log"`
	Threads                  int            `option:"threads"`
}

// DecideOptions are those of [Scenario.Decide]. See docs/autoscalers.md.
type DecideOptions struct {
	Conditions
	Seed       *int64     `option:"seed"`
	Autoscaler Autoscaler `option:"autoscaler"`
	Now        time.Time  `option:"now"`
	// That of the last decision, for one more step. If nil, the autoscaler is followed until it first acts.
	State      map[string]string `option:"state"`
	OutOfStock []NewNodes        `option:"out_of_stock"` // Launches that the cloud refused.
	Metrics    map[string]string `option:"metrics"`      // For HPAs.
}

// MetricsOptions say how to read GPU metrics. See docs/usage.md.
type MetricsOptions struct {
	Unit    string            `option:"unit"` // "percent" or "ratio".
	Columns map[string]string `option:"columns"`
}

// UsageOptions are those of [Metrics.Usage]. See docs/usage.md.
type UsageOptions struct {
	IdleBelow  *float64       `option:"idle_below"`
	Interval   *time.Duration `option:"interval"`
	GPUModel   string         `option:"gpu_model"`
	MinHistory *time.Duration `option:"min_history"`
}

// ExportOptions are those of [ExportFiles]. See docs/tune.md.
type ExportOptions struct {
	Cluster string `option:"cluster"`
}

// TuneOptions are those of [Tune]. See docs/tune.md.
type TuneOptions struct {
	Conditions
	ExportOptions
	SpotInterruptionsPerHour float64        `option:"spot_interruptions_per_hour"` // Of each spot node.
	NodeFailuresPerHour      float64        `option:"node_failures_per_hour"`      // Of each node.
	Seed                     *int64         `option:"seed"`
	Autoscaler               Autoscaler     `option:"autoscaler"`
	MaxPools                 int            `option:"max_pools"`
	MaxWait                  *time.Duration `option:"max_wait"`
	BudgetPerMonth           *Money         `option:"budget_per_month"`
	CommitDiscount           float64        `option:"commit_discount"`
	HoldOut                  *float64       `option:"hold_out"`
	Effort                   float64        `option:"effort"`
	Threads                  int            `option:"threads"`
}
