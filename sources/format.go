package sources

import (
	"context"
	"io"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
)

// A File is one input file, as it was when its folder was listed.
type File struct {
	// Path names the file in errors.
	Path string
	Size int64
	Opener
}

// An Opener opens a file. Executors can read a file whose Opener is plain data.
type Opener interface {
	// Open fails if the file has changed since it was listed.
	Open(ctx context.Context) (FileReader, error)
}

// A FileReader reads any part of a file. It is safe for concurrent use.
type FileReader interface {
	io.ReaderAt
	io.Closer
}

// A FileFormat reads and writes one kind of file. Listing, partition folders, the commit of
// written files and everything else that formats share is not its concern.
type FileFormat interface {
	// Open returns the rows of the files, in order, as one relation whose splits are [FileSplit] values.
	// With a nil schema it infers one, merging columns by name and widening their types across files.
	// Otherwise it matches columns to the schema, and a column that a file lacks is NULL there.
	Open(ctx context.Context, files []File, schema types.Schema, options *Options) (Relation, error)
	// Writing checks that the schema can be stored with the options, and returns the means to do it.
	Writing(schema types.Schema, options *Options) (Writing, error)
}

// A FileSplit is a split that lies within one file.
type FileSplit interface {
	Split
	// File is the position of that file among those given to [FileFormat.Open].
	File() int
}

// Writing makes files of one schema and format.
type Writing struct {
	// Extension ends the name of each file, such as ".snappy.parquet".
	Extension string
	// NewWriter starts a file. Tasks call it concurrently, each for files of its own.
	NewWriter func(out io.Writer) (Writer, error)
	// NewParallelWriter, if not nil, starts a file that so many threads encode, each within [ThreadMemory].
	// That writer keeps the batches that it is given, which must be flat and never change.
	NewParallelWriter func(out io.Writer, threads int) (Writer, error)
}

// ThreadMemory is about the most bytes that one thread of a parallel writer holds.
const ThreadMemory = 256 << 20

// A Writer encodes batches, flat or dictionary-encoded, into one file.
type Writer interface {
	Write(batch *columnar.Batch) error
	// Close writes what is buffered and ends the file. It does not close the underlying writer.
	Close() error
}

// A Gatherer is a [Writer] that holds many rows in memory before it writes them.
type Gatherer interface {
	// Gathered returns the bytes of those rows.
	Gathered() int64
	// Flush writes them now.
	Flush() error
}
