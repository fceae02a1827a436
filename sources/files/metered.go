package files

import (
	"io"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/internal/fs"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/sources"
)

// shareOfBudget is the part of a budget that writers may fill. The rest is for the query whose rows they write.
const shareOfBudget = 6

// A meteredWriter counts against a budget what a writer and its file hold in memory.
type meteredWriter struct {
	sources.Writer
	file io.Writer
	// rows is for the writer, and upload for the file. Both keep their buffers, so neither shrinks.
	rows, upload *memory.Reservation
	// most is how many bytes of rows the writer may gather.
	most int64
}

// newMeteredWriter starts a file, as one of so many that are written at once. Release it in any case.
func newMeteredWriter(writing sources.Writing, file io.Writer, budget *memory.Budget, files int) (*meteredWriter, error) {
	writer, err := writing.NewWriter(file)
	return &meteredWriter{
		Writer: writer, file: file, most: budget.Limit() / shareOfBudget / int64(max(files, 1)),
		rows: budget.Reserve("the writer of a file"), upload: budget.Reserve("the upload of a file"),
	}, err
}

func (w *meteredWriter) Write(batch *columnar.Batch) error {
	if err := w.Writer.Write(batch); err != nil {
		return err
	}
	if gatherer, ok := w.Writer.(sources.Gatherer); ok {
		if size := gatherer.Gathered(); size > w.most || size > w.rows.Size() && w.rows.Resize(size) != nil {
			if err := gatherer.Flush(); err != nil {
				return err
			}
		}
	}
	if file, ok := w.file.(fs.Buffering); ok {
		return w.upload.Resize(file.Buffered())
	}
	return nil
}

func (w *meteredWriter) release() {
	w.rows.Release()
	w.upload.Release()
}
