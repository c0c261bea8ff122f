// Prints the document of one verb for one path, for the test that all the languages agree.
package main

import (
	"context"
	"log"
	"os"
	"time"

	pw "poolwright"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func answer(verb string, input pw.Input) interface{ JSON() []byte } {
	ctx, reading := context.Background(), pw.ReadOptions{}
	switch verb {
	case "tune":
		return must(pw.Tune(ctx, reading, pw.TuneOptions{Effort: 0.1}, input))
	case "export":
		return must(pw.ExportFiles(ctx, reading, pw.ExportOptions{}, input))
	case "usage":
		metrics := must(pw.NewMetrics(pw.MetricsOptions{}))
		must(0, metrics.Add(ctx, input))
		return must(metrics.Usage(ctx, reading, pw.UsageOptions{}))
	}
	scenario := must(pw.Read(ctx, reading, input))
	switch verb {
	case "inspect":
		return must(scenario.Inspect(ctx))
	case "select":
		return must(scenario.Select(ctx, pw.SelectOptions{GPUs: "A100:8"}))
	case "check":
		return must(scenario.Check(ctx, pw.CheckOptions{}))
	case "simulate":
		return must(scenario.Simulate(ctx, pw.SimulateOptions{Log: true}))
	case "decide":
		return must(scenario.Decide(ctx, pw.DecideOptions{Now: time.Unix(1_800_000_000, 0)}))
	case "verify":
		return must(scenario.Verify(ctx, must(scenario.Plan(ctx, pw.PlanOptions{})).JSON()))
	default:
		return must(scenario.Plan(ctx, pw.PlanOptions{}))
	}
}

func main() { must(os.Stdout.Write(answer(os.Args[1], pw.Path(os.Args[2])).JSON())) }
