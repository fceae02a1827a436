package commit

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/gosql/gosql/internal/fs"
	"github.com/gosql/gosql/internal/sqlerr"
)

// checkSpelling refuses partitions whose folders the file system would take for one, as those of
// macOS and Windows do with city=Oslo and city=OSLO. The rows of one would get the other's value.
func (w *Write) checkSpelling(ctx context.Context, parts []Part) error {
	if !slices.ContainsFunc(parts, func(part Part) bool { return part.Partition != "" }) {
		return nil
	}
	if _, err := w.folder.System.Stat(ctx, w.staging(strings.ToUpper(markerName))); err != nil {
		return fs.IgnoreMissing(err)
	}
	spellings, listed := map[string]string{}, map[string]bool{}
	for _, part := range parts {
		for name := path.Clean(part.Partition); name != "."; name = path.Dir(name) {
			if parent := path.Dir(name); !listed[parent] {
				listed[parent] = true
				entries, err := w.folder.System.List(ctx, w.folder.join(parent))
				if fs.IgnoreMissing(err) != nil {
					return err
				}
				for _, entry := range entries {
					spellings[fs.Fold(path.Join(parent, entry.Name))] = path.Join(parent, entry.Name)
				}
			}
			if other, known := spellings[fs.Fold(name)]; known && other != name {
				return sqlerr.New("INVALID_PARTITION_VALUE", "the partitions %s and %s would be one folder on this file system", other, name).
					WithHint("Partition by lower(column), or write to a file system that tells letter case apart.")
			}
			spellings[fs.Fold(name)] = name
		}
	}
	return nil
}
