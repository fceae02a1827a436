package commit

import (
	"context"
	"fmt"
	"path"
)

// Files returns closed parts as files of the folder, for a writer that reads its own rows before it commits.
func (w *Write) Files(ctx context.Context, parts []Part) ([]File, error) {
	files := make([]File, len(parts))
	for i, part := range parts {
		entry, err := w.folder.System.Stat(ctx, w.staging(part.Staged))
		if err != nil {
			return nil, err
		}
		entry.Name = path.Join(part.Partition, fmt.Sprintf("%s%s-%s%s", partPrefix, w.id, part.Staged, part.Extension))
		files[i] = fileAt(w.folder.System, w.folder.join(entry.Name), entry)
		files[i].staged = w.staging(part.Staged)
	}
	return files, nil
}
