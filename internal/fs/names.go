package fs

import (
	"path/filepath"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Slashed returns a local path with slashes. The volume \\host\share of Windows stays as it is,
// since package path would reduce two slashes to one.
func Slashed(name string) string {
	volume := filepath.VolumeName(name)
	return volume + filepath.ToSlash(name[len(volume):])
}

// Fold returns one text for all the names that some file system takes for the same: those that differ in
// letter case, or in how their accents are encoded.
func Fold(name string) string {
	return strings.ToLower(strings.ToUpper(norm.NFD.String(name)))
}

// MayBeIn reports whether a location could be a folder or lie below it, by another spelling or through a link too.
func MayBeIn(location, folder string) bool {
	for _, name := range aliases(location) {
		for _, parent := range aliases(folder) {
			if strings.HasPrefix(name+"/", parent+"/") {
				return true
			}
		}
	}
	return false
}

// aliases returns the folded forms of a location and of what it links to.
func aliases(location string) []string {
	name, err := Absolute(location)
	if err != nil {
		return nil
	}
	if scheme, _ := split(name); scheme == "" {
		if target, err := realPath(name); err == nil {
			return []string{Fold(name), Fold(target)}
		}
	}
	return []string{Fold(name)}
}
