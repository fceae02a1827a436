//go:build !linux

package fs

func surelyHasNoLinks(string) bool {
	return false
}
