package main

import (
	"fmt"
	"os"
	"runtime/pprof"
)

// startProfile writes a CPU profile of the process into the folder that SLIPWAY_PROFILES names, if it names one.
func startProfile() (stop func()) {
	folder := os.Getenv("SLIPWAY_PROFILES")
	if folder == "" {
		return func() {}
	}
	file, err := os.CreateTemp(folder, "*.pprof")
	if err == nil {
		err = pprof.StartCPUProfile(file)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "SLIPWAY_PROFILES:", err)
	}
	return pprof.StopCPUProfile
}
