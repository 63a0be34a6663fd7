package local

import (
	"fmt"
	"math"
	"os"
	"runtime"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/mackerelio/go-osstat/memory"
	"golang.org/x/sys/unix"
)

// availableMemory is what can be allocated without being killed for it.
func availableMemory() uint64 {
	available := uint64(math.MaxUint64)
	if stats, err := memory.Get(); err == nil && stats.MemAvailableEnabled {
		available = stats.Available + stats.SwapFree
	}
	if limit, err := memlimit.FromCgroup(); err == nil {
		available = min(available, limit)
	}
	return available
}

// usableCores counts the physical cores that the process may run on, within its
// CPU quota. A second thread on one core only competes for its vector unit.
func usableCores() int {
	var allowed unix.CPUSet
	if unix.SchedGetaffinity(0, &allowed) != nil {
		return min(runtime.GOMAXPROCS(0), maxAutomaticThreads)
	}
	cores := map[string]bool{}
	for cpu, left := 0, allowed.Count(); left > 0 && len(cores) < maxAutomaticThreads; cpu++ {
		if !allowed.IsSet(cpu) {
			continue
		}
		left--
		path := fmt.Sprintf("/sys/devices/system/cpu/cpu%d/topology/thread_siblings_list", cpu)
		if siblings, err := os.ReadFile(path); err == nil {
			cores[string(siblings)] = true
		} else {
			cores[path] = true
		}
	}
	return min(runtime.GOMAXPROCS(0), len(cores))
}
