package poolwright_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"poolwright"
)

var (
	g5 = poolwright.NodePool{Name: "gpu", Requirements: []poolwright.Requirement{
		{Key: "karpenter.k8s.aws/instance-family", Operator: "In", Values: []string{"g5"}},
		{Key: "karpenter.sh/capacity-type", Operator: "In", Values: []string{"on-demand"}},
	}}
	train = poolwright.Workload{Name: "train", Replicas: 2, CPU: "2", Memory: "13Gi", GPUs: 1}
)

func ExampleScenario_Plan() {
	ctx := context.Background()
	scenario, err := poolwright.Read(ctx, poolwright.ReadOptions{}, g5, train)
	if err != nil {
		log.Fatal(err)
	}
	defer scenario.Close()
	plan, err := scenario.Plan(ctx, poolwright.PlanOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(plan.Nodes[0].Count, plan.Nodes[0].InstanceType, plan.CostPerHour, plan.Optimal)
	fmt.Println("Karpenter would pay", plan.Baselines.Karpenter.CostPerHour)
	// Output:
	// 2 g5.xlarge $2.012 true
	// Karpenter would pay $5.672
}

func ExampleTune() {
	tuning, err := poolwright.Tune(context.Background(), poolwright.ReadOptions{}, poolwright.TuneOptions{}, g5, train)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(tuning.CostBefore, tuning.CostAfter, tuning.After.PeakNodes)
	// Output: $5.672 $2.012 2
}

func ExampleMetrics() {
	ctx := context.Background()
	metrics, err := poolwright.NewMetrics(poolwright.MetricsOptions{})
	if err != nil {
		log.Fatal(err)
	}
	defer metrics.Close()
	if err := metrics.Add(ctx, poolwright.Text("scrape", `DCGM_FI_DEV_GPU_UTIL{UUID="GPU-1"} 25`)); err != nil {
		log.Fatal(err)
	}
	usage, err := metrics.Usage(ctx, poolwright.ReadOptions{}, poolwright.UsageOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(usage.GPUs[0].UUID, usage.GPUs[0].MeanUtilization)
	// Output: GPU-1 0.25
}

func ExampleInputError() {
	_, err := poolwright.Read(context.Background(), poolwright.ReadOptions{}, poolwright.Workload{Name: "llama", Memory: "640GB"})
	var bad *poolwright.InputError
	if errors.As(err, &bad) {
		fmt.Println(bad.Diagnostics[0].Code, bad.Diagnostics[0].Object, errors.Is(err, poolwright.ErrInvalidInput))
	}
	// Output: bad-quantity Job "llama" true
}
