//go:build !race

// The race detector's own records grow with every goroutine that has run.

package poolwright

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"testing"
)

func TestTenThousandCallsDoNotGrowTheProcess(t *testing.T) {
	if _, err := os.Stat("/proc/self/statm"); err != nil {
		t.Skip("needs /proc")
	}
	// Go may move a goroutine to a new thread at any time, and glibc gives each thread an arena of several MB,
	// which would count as growth. glibc reads this setting only at start-up, so the test runs itself again.
	if os.Getenv("MALLOC_ARENA_MAX") != "1" {
		again := exec.Command(must(os.Executable()), "-test.run=^"+t.Name()+"$")
		again.Env = append(os.Environ(), "MALLOC_ARENA_MAX=1")
		if output, err := again.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return
	}
	resident := func() (pages int) {
		debug.FreeOSMemory()
		if text, err := os.ReadFile("/proc/self/statm"); err != nil {
			t.Fatal(err)
		} else if _, err := fmt.Sscan(string(text), new(int), &pages); err != nil {
			t.Fatal(err)
		}
		return pages * os.Getpagesize()
	}
	catalog := filepath.Join(t.TempDir(), "types.csv")
	if err := os.WriteFile(catalog, []byte("instance_type,vcpus,memory_gib,on_demand_usd_per_hour\nm6a.large,2,8,0.1\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	calls := func(count int) {
		for k := 0; k < count; k += 4 {
			s := must(Read(background, ReadOptions{Catalog: []string{catalog}}, Workload{Name: "w", CPU: "1"}))
			must(s.Plan(WithProgress(background, func(Progress) {}), PlanOptions{Threads: 1}))
			must(s.Inspect(background))
			if _, err := s.Plan(background, PlanOptions{Effort: -1}); err == nil {
				t.Fatal("a negative effort was taken")
			}
			s.Close()
		}
	}
	calls(4000)
	before, goroutines := resident(), runtime.NumGoroutine()
	calls(10_000)
	// The documents alone come to over 10 MB.
	if grown := resident() - before; grown > 2<<20 || runtime.NumGoroutine() > goroutines+1 {
		t.Errorf("it grew by %d bytes, and %d goroutines", grown, runtime.NumGoroutine()-goroutines)
	}
}
