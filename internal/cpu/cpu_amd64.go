//go:build !purego

package cpu

import "golang.org/x/sys/cpu"

func supported() Level {
	x86 := &cpu.X86
	switch {
	case !x86.HasAVX2 || !x86.HasBMI1 || !x86.HasBMI2 || !x86.HasPOPCNT || !x86.HasPCLMULQDQ:
		return Portable
	case x86.HasAVX512F && x86.HasAVX512BW && x86.HasAVX512DQ && x86.HasAVX512VL &&
		x86.HasAVX512VBMI && x86.HasAVX512VBMI2:
		return AVX512
	default:
		return AVX2
	}
}
