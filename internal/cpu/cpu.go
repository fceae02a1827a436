// Package cpu chooses, once, which vector instructions the assembly kernels may use.
// GOSQL_SIMD=avx2 or GOSQL_SIMD=off caps the level, and the purego build tag turns it off.
package cpu

import (
	"fmt"
	"os"
)

// A Level is a set of vector instructions.
type Level uint8

// The levels. Each includes the ones before it.
const (
	Portable Level = iota
	AVX2           // with BMI1, BMI2, POPCNT and PCLMULQDQ
	AVX512         // F, BW, DQ, VL, VBMI and VBMI2
)

// Active is the level that kernels dispatch on. Only tests change it, through [Each].
var Active, errSetting = choose(os.Getenv("GOSQL_SIMD"))

func choose(setting string) (Level, error) {
	switch setting {
	case "", "avx512":
		return supported(), nil
	case "avx2":
		return min(supported(), AVX2), nil
	case "off":
		return Portable, nil
	}
	return Portable, fmt.Errorf("GOSQL_SIMD is %q; it must be avx512, avx2 or off", setting)
}

// CheckSetting reports a value of GOSQL_SIMD that names no level.
func CheckSetting() error {
	return errSetting
}

// Each calls test once at every level up to the active one, so that it can compare a kernel
// with its portable twin. It must not run beside other tests.
func Each(test func(Level)) {
	highest := Active
	defer func() { Active = highest }()
	for Active = Portable; Active <= highest; Active++ {
		test(Active)
	}
}
