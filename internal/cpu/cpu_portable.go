//go:build !amd64 || purego

package cpu

func supported() Level {
	return Portable
}
