package ml

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/crc32"
	"reflect"

	"github.com/gosql/gosql/internal/commit"
	"github.com/gosql/gosql/internal/fs"
	"github.com/gosql/gosql/internal/sqlerr"
)

// A saved model is the magic bytes, the version, a gob stream, and a CRC-32 of all that. Both numbers
// are four bytes, little-endian. The stream has a header for the model, then its struct, then each of
// its parts in the same way. So the names of the models' fields are part of the format.
const (
	magic         = "gosqlML\n"
	formatVersion = 1
	// maxNesting bounds the depth of pipelines within pipelines.
	maxNesting = 100
)

const unreadableModel sqlerr.Class = "ML_UNREADABLE_MODEL"

// A header comes before each model.
type header struct {
	Kind  string
	Parts int
}

// kinds returns an empty model of each kind, by the name that files know it by.
func kinds() map[string]Model {
	return map[string]Model{
		"kmeans":                   new(KMeansModel),
		"linear_regression":        new(LinearRegressionModel),
		"logistic_regression":      new(LogisticRegressionModel),
		"random_forest_classifier": new(RandomForestClassifierModel),
		"random_forest_regressor":  new(RandomForestRegressorModel),
		"als":                      new(ALSModel),
		"vector_assembler":         new(VectorAssembler),
		"standard_scaler":          new(StandardScalerModel),
		"string_indexer":           new(StringIndexerModel),
		"one_hot_encoder":          new(OneHotEncoderModel),
		"pipeline":                 new(PipelineModel),
		"cross_validator":          new(CrossValidatorModel),
		"sql":                      new(SQLModel),
	}
}

// Save writes a model to one file, at a path or URL, and replaces a model that is there in one step.
// It refuses to replace any other file.
func Save(ctx context.Context, location string, model Model) error {
	encoded, err := marshal(model)
	if err != nil {
		return err
	}
	system, file, err := fs.Resolve(location)
	if err != nil {
		return err
	}
	if err = system.CreateIfAbsent(ctx, file, encoded); errors.Is(err, fs.ErrExist) {
		if !isModel(ctx, system, file) {
			return sqlerr.New("PATH_ALREADY_EXISTS", "%s exists, and is not a model", location)
		}
		err = commit.ReplaceFile(ctx, system, file, encoded)
	}
	return fileError(err, "TASK_WRITE_FAILED", location)
}

func isModel(ctx context.Context, system fs.FileSystem, file string) bool {
	reader, _, err := system.Open(ctx, file)
	if err != nil {
		return false
	}
	start := make([]byte, len(magic))
	_, err = reader.ReadAt(start, 0)
	return errors.Join(err, reader.Close()) == nil && string(start) == magic
}

// fileError gives a class to an error that has none, and names the model's place.
func fileError(err error, class sqlerr.Class, location string) error {
	if err == nil || sqlerr.ClassOf(err) != "" {
		return err
	}
	if errors.Is(err, fs.ErrNotExist) {
		class = "PATH_NOT_FOUND"
	}
	return sqlerr.New(class, "the model %s: %w", location, err)
}

// Load reads what [Save] wrote. M is the model's own type, such as *KMeansModel, or [Model] for any.
func Load[M Model](ctx context.Context, location string) (typed M, err error) {
	system, file, err := fs.Resolve(location)
	if err != nil {
		return typed, err
	}
	if _, err := system.Stat(ctx, file); err != nil {
		return typed, fileError(err, unreadableModel, location)
	}
	if !isModel(ctx, system, file) {
		return typed, fileError(errNoModel, unreadableModel, location)
	}
	encoded, err := fs.ReadFile(ctx, system, file)
	if err != nil {
		return typed, fileError(err, unreadableModel, location)
	}
	return unmarshalAs[M](encoded, location)
}

// unmarshalAs returns the model in encoded, whose errors call it name.
func unmarshalAs[M Model](encoded []byte, name string) (typed M, err error) {
	model, err := unmarshal(encoded)
	if err != nil {
		return typed, fileError(err, unreadableModel, name)
	}
	typed, ok := model.(M)
	if !ok {
		return typed, sqlerr.New(unreadableModel, "the model %s is a %T, not a %T", name, model, typed)
	}
	return typed, nil
}

// marshal returns the bytes of a saved model.
func marshal(model Model) ([]byte, error) {
	out := bytes.NewBuffer(binary.LittleEndian.AppendUint32([]byte(magic), formatVersion))
	if err := encode(gob.NewEncoder(out), model, 0); err != nil {
		return nil, err
	}
	return binary.LittleEndian.AppendUint32(out.Bytes(), crc32.ChecksumIEEE(out.Bytes())), nil
}

// kindOf returns the name of a model's kind, or "" if it is nil or is no model of this package.
func kindOf(model Transformer) string {
	for kind, empty := range kinds() {
		if reflect.TypeOf(empty) == reflect.TypeOf(model) && !reflect.ValueOf(model).IsNil() {
			return kind
		}
	}
	return ""
}

func encode(out *gob.Encoder, transformer Transformer, depth int) error {
	h := header{Kind: kindOf(transformer)}
	if h.Kind == "" {
		return sqlerr.New(sqlerr.Unsupported, "a %T cannot be saved: it is nil, or is no model of this package", transformer)
	}
	if depth > maxNesting {
		return sqlerr.New(sqlerr.LimitExceeded, "the model is nested more than %d deep", maxNesting)
	}
	model := transformer.(Model)
	if !model.valid() {
		return errInvalid(model)
	}
	var parts []Transformer
	switch m := model.(type) {
	case *PipelineModel:
		model, parts = new(PipelineModel), m.Stages
	case *CrossValidatorModel:
		model = &CrossValidatorModel{BestIndex: m.BestIndex, AvgMetrics: m.AvgMetrics}
		parts = []Transformer{m.Best}
	case *SQLModel:
		bare := *m
		bare.Fitted = nil
		model = &bare
		parts = []Transformer{m.Fitted}
	}
	h.Parts = len(parts)
	if err := errors.Join(out.Encode(h), out.Encode(model)); err != nil {
		return err
	}
	for _, part := range parts {
		if err := encode(out, part, depth+1); err != nil {
			return err
		}
	}
	return nil
}

var errNoModel = errors.New("it is not a file that Save wrote")

func unmarshal(encoded []byte) (Model, error) {
	const start, checksumSize = len(magic) + 4, 4
	end := len(encoded) - checksumSize
	switch {
	case !bytes.HasPrefix(encoded, []byte(magic)):
		return nil, errNoModel
	case end < start || crc32.ChecksumIEEE(encoded[:end]) != binary.LittleEndian.Uint32(encoded[end:]):
		return nil, errors.New("it is damaged: its checksum is wrong")
	}
	if version := binary.LittleEndian.Uint32(encoded[len(magic):]); version != formatVersion {
		return nil, fmt.Errorf("it has format version %d, and this gosql reads version %d", version, formatVersion)
	}
	return decode(gob.NewDecoder(bytes.NewReader(encoded[start:end])), 0)
}

func decode(in *gob.Decoder, depth int) (Model, error) {
	var h header
	if err := in.Decode(&h); err != nil {
		return nil, err
	}
	model := kinds()[h.Kind]
	if model == nil || depth > maxNesting {
		return nil, fmt.Errorf("it is of the unknown kind %.50q, or is nested too deep", h.Kind)
	}
	if err := in.Decode(model); err != nil {
		return nil, err
	}
	for range h.Parts {
		part, err := decode(in, depth+1)
		if err != nil {
			return nil, err
		}
		switch m := model.(type) {
		case *PipelineModel:
			m.Stages = append(m.Stages, part)
		case *CrossValidatorModel:
			m.Best = part
		case *SQLModel:
			m.Fitted = part
		}
	}
	if !model.valid() {
		return nil, fmt.Errorf("the fields of its %s do not make a model", nameOf(model))
	}
	return model, nil
}
