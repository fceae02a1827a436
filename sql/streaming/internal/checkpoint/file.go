package checkpoint

import (
	"bufio"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"hash/crc32"
	"io"
	"path"

	"github.com/gosql/gosql/internal/fs"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/streaming/internal/state"
)

// Every file is the magic text, the version in 4 bytes, and frames. A frame is its length in 8 bytes, its
// tag in 4, a CRC-32C of all before that and of its data, and the data. Numbers are little-endian. The first
// frame has JSON, the last has nothing, and each between has a record of the table that its tag counts from 0.
const (
	magic   = "gosql stream"
	version = 1

	headerTag, endTag = 1<<32 - 1, 1<<32 - 2
	frameBytes        = 16
)

func checksum(frame, data []byte) uint32 {
	table := crc32.MakeTable(crc32.Castagnoli)
	return crc32.Update(crc32.Checksum(frame[:frameBytes-4], table), table, data)
}

func writeFrame(out io.Writer, tag uint32, data []byte) error {
	frame := binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(nil, uint64(len(data))), tag)
	if _, err := out.Write(binary.LittleEndian.AppendUint32(frame, checksum(frame, data))); err != nil {
		return err
	}
	_, err := out.Write(data)
	return err
}

// encode writes a file with all rows of the tables, or with their changes.
func encode(out io.Writer, header any, tables []*state.Table, whole bool) error {
	text, err := json.Marshal(header)
	if err != nil {
		return err
	}
	if _, err := out.Write(binary.LittleEndian.AppendUint32([]byte(magic), version)); err != nil {
		return err
	}
	if err := writeFrame(out, headerTag, text); err != nil {
		return err
	}
	for i, table := range tables {
		if err := table.Save(whole, func(record []byte) error { return writeFrame(out, uint32(i), record) }); err != nil {
			return err
		}
	}
	return writeFrame(out, endTag, nil)
}

// A frames reads the frames of one file.
type frames struct {
	in   *bufio.Reader
	left int64
	// words keeps a frame's data aligned.
	words []uint64
}

var (
	errShort    = errors.New("it is cut short")
	errChecksum = errors.New("its checksum is wrong")
)

func (f *frames) read(n uint64) ([]byte, error) {
	if n > uint64(f.left) {
		return nil, errShort
	}
	f.left -= int64(n)
	f.words = memory.Reuse(f.words, int(n/8+1))
	data := memory.Bytes(f.words)[:n]
	_, err := io.ReadFull(f.in, data)
	return data, err
}

func (f *frames) next() (tag uint32, data []byte, err error) {
	if data, err = f.read(frameBytes); err != nil {
		return 0, nil, err
	}
	frame := [frameBytes]byte(data)
	if data, err = f.read(binary.LittleEndian.Uint64(frame[:])); err != nil {
		return 0, nil, err
	}
	if checksum(frame[:], data) != binary.LittleEndian.Uint32(frame[12:]) {
		return 0, nil, errChecksum
	}
	return binary.LittleEndian.Uint32(frame[8:]), data, nil
}

// decode reads a file's JSON into header and, unless tables is nil, its records into them. It returns the file's size.
func (s *Store) decode(ctx context.Context, name string, header any, tables []*state.Table) (size int64, err error) {
	reader, entry, err := s.system.Open(ctx, path.Join(s.folder, name))
	if errors.Is(err, fs.ErrNotExist) {
		return 0, s.damaged(name, errors.New("it is missing"))
	}
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, reader.Close()) }()
	f := &frames{in: bufio.NewReader(io.NewSectionReader(reader, 0, entry.Size)), left: entry.Size}
	start, err := f.read(uint64(len(magic) + 4))
	if err == nil && string(start[:len(magic)]) != magic {
		err = errors.New("it is not a file of a checkpoint")
	}
	if err != nil {
		return 0, s.damaged(name, err)
	}
	if found := binary.LittleEndian.Uint32(start[len(magic):]); found != version {
		return 0, sqlerr.New("UNSUPPORTED_FORMAT_VERSION", "%s of the checkpoint %s has format version %d, and this gosql reads %d",
			name, s.folder, found, version).WithHint("Upgrade gosql, unless the file is damaged.")
	}
	if err := f.load(ctx, header, tables); err != nil {
		if sqlerr.ClassOf(err) != "" || ctx.Err() != nil {
			return 0, err
		}
		return 0, s.damaged(name, err)
	}
	return entry.Size, nil
}

func (f *frames) load(ctx context.Context, header any, tables []*state.Table) error {
	for first := true; ctx.Err() == nil; first = false {
		tag, data, err := f.next()
		switch {
		case err != nil:
		case first != (tag == headerTag), tag == endTag && f.left > 0:
			err = errors.New("its parts are out of order")
		case first:
			err = json.Unmarshal(data, header)
		case tag == endTag, tables == nil:
			return nil
		case int(tag) < len(tables):
			err = tables[tag].Load(data)
		default:
			err = state.ErrRecord
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (s *Store) damaged(name string, cause error) error {
	return sqlerr.New("CHECKPOINT_FILE_CHECKSUM_VERIFICATION_FAILED", "%s of the checkpoint %s is damaged: %w", name, s.folder, cause).
		WithHint("Restore the checkpoint from a copy, or start again with a new checkpoint and a new output.")
}
