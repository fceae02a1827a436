//go:build !amd64 || purego

package simd

func inRangeBulk[T Integer](_ []bool, _ []T, _, _ T, _ bool) int { return 0 }

func greaterBulk[T Integer](_ []bool, _, _ []T, _ bool) int { return 0 }

func equalBulk[T Integer](_ []bool, _, _ []T, _ bool) int { return 0 }

func inRangeFloatsBulk(_ []bool, _ []float64, _, _ float64, _ bool) int { return 0 }

func greaterFloatsBulk(_ []bool, _, _ []float64, _ bool) int { return 0 }

func equalFloatsBulk(_ []bool, _, _ []float64, _ bool) int { return 0 }
