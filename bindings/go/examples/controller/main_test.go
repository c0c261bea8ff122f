package main

import (
	"context"
	"strings"
	"testing"
	"time"
)

// Cluster Autoscaler waits until a GPU pod is 30 s old, and until a node has been unneeded for 10 min.
func TestNodesComeForTheJobAndGoAfterIt(t *testing.T) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	var out strings.Builder
	err := run(ctx, &out)
	if want := "1m0s: launch 2 x g5.xlarge\n1h10m0s: remove node-0\n1h10m0s: remove node-1\n"; err != nil || out.String() != want {
		t.Errorf("%v\n%s", err, out.String())
	}
}
