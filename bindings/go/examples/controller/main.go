// A controller loop: it gives snapshots of a cluster to Decide, and carries out each answer.
//
// Here the cluster is made up and time is skipped. A real controller would list Nodes and Pods, and call its
// cloud.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"poolwright"
)

type manifest = map[string]any

var group = poolwright.NodeGroup{Name: "gpu", InstanceType: "g5.xlarge", MaxNodes: 4}

// In this cluster a node is Ready as soon as it is launched, and a job needs two GPUs for an hour.
type cluster struct {
	start, now time.Time
	nodes      []string
}

func (c *cluster) jobEnd() time.Time { return c.start.Add(time.Hour) }

func (c *cluster) snapshot() []manifest {
	objects := []manifest{}
	for _, name := range c.nodes {
		labels := manifest{"eks.amazonaws.com/nodegroup": group.Name, "node.kubernetes.io/instance-type": group.InstanceType}
		size := manifest{"cpu": "3920m", "memory": "14Gi", "pods": 58, "nvidia.com/gpu": 1}
		objects = append(objects, manifest{"apiVersion": "v1", "kind": "Node",
			"metadata": manifest{"name": name, "labels": labels}, "status": manifest{"allocatable": size}})
	}
	for k := 0; k < 2 && c.now.Before(c.jobEnd()); k++ {
		spec := manifest{"containers": []manifest{{"resources": manifest{"limits": manifest{"nvidia.com/gpu": 1}}}}}
		if k < len(c.nodes) {
			spec["nodeName"] = c.nodes[k]
		}
		metadata := manifest{"name": fmt.Sprint("train-", k), "creationTimestamp": c.start}
		objects = append(objects, manifest{"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec})
	}
	return objects
}

func (c *cluster) carryOut(action poolwright.Action, out io.Writer) {
	for _, nodes := range action.Launch {
		fmt.Fprintf(out, "%v: launch %d x %s\n", c.now.Sub(c.start), nodes.Count, nodes.InstanceType)
		for k := int64(0); k < nodes.Count; k++ {
			c.nodes = append(c.nodes, fmt.Sprint("node-", len(c.nodes)))
		}
	}
	for _, name := range action.Remove {
		fmt.Fprintf(out, "%v: remove %s\n", c.now.Sub(c.start), name)
		var kept []string
		for _, node := range c.nodes {
			if node != name {
				kept = append(kept, node)
			}
		}
		c.nodes = kept
	}
}

func run(ctx context.Context, out io.Writer) error {
	start := time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)
	c := &cluster{start: start, now: start}
	state := map[string]string{} // What the autoscaler remembers. A real controller would store it.
	for ; c.now.Before(c.jobEnd()) || len(c.nodes) > 0; c.now = c.now.Add(time.Minute) {
		scenario, err := poolwright.Read(ctx, poolwright.ReadOptions{}, group, poolwright.Object(c.snapshot()))
		if err != nil {
			return err
		}
		decision, err := scenario.Decide(ctx, poolwright.DecideOptions{Now: c.now, State: state})
		scenario.Close()
		if err != nil {
			return err
		}
		state = decision.State
		for _, action := range decision.Actions {
			c.carryOut(action, out)
		}
	}
	return nil
}

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}
