package commit

import (
	"context"
	"errors"
	"path"

	"github.com/gosql/gosql/internal/fs"
)

// ReplaceFile makes a whole, durable file in one step, in place of any that is there.
func ReplaceFile(ctx context.Context, system fs.FileSystem, file string, data []byte) error {
	hidden := path.Join(path.Dir(file), "."+NewID())
	if err := system.CreateIfAbsent(ctx, hidden, data); err != nil {
		return err
	}
	if err := system.Rename(ctx, hidden, file); err != nil {
		return errors.Join(err, system.Remove(context.WithoutCancel(ctx), hidden))
	}
	return system.SyncFolder(ctx, path.Dir(file))
}
