//go:build !linux

package local

import (
	"math"
	"runtime"

	"github.com/mackerelio/go-osstat/memory"
)

// availableMemory is all of it: these systems page rather than kill.
func availableMemory() uint64 {
	stats, err := memory.Get()
	if err != nil {
		return math.MaxUint64
	}
	return stats.Total
}

func usableCores() int { return min(runtime.GOMAXPROCS(0), maxAutomaticThreads) }
