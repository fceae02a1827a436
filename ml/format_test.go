package ml_test

import (
	"encoding/binary"
	"encoding/json"
	"flag"
	"hash/crc32"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gosql/gosql/ml"
	"github.com/gosql/gosql/sql"
)

var addFixture = flag.String("add-fixture", "", "write a model of every kind, and its predictions, to this new `folder`")

func everyKind() map[string]ml.Estimator {
	all := estimators()
	all["validated"] = ml.NewCrossValidator(ml.NewBinaryEvaluator(), all["binomial"], ml.NewPipeline(ml.NewRandomForestClassifier()))
	return all
}

// A recording is what a saved model must have in its fields, and make of the first samples.
type recording struct {
	Fields, Rows any
}

func record(t *testing.T, s *sql.Session, model ml.Model) (r recording) {
	rows := must(model.Transform(sql.FromSlice(s, samples(5))).Drop("features", "label", "rating", "colour", "user", "item").Collect(t.Context()))
	check(t, json.Unmarshal(must(json.Marshal(recording{model, rows})), &r))
	return r
}

func TestSaveAndLoad(t *testing.T) {
	s := newSession(t)
	file := filepath.Join(t.TempDir(), "new folder", "m")
	recordings := map[string]recording{}
	for name, e := range everyKind() {
		model := must(e.FitStage(t.Context(), sql.FromSlice(s, samples(60)), 0)).(ml.Model)
		check(t, ml.Save(t.Context(), file, model))
		if loaded := must(ml.Load[ml.Model](t.Context(), file)); differ(loaded, model, 0) {
			t.Errorf("%s came back as %+v", name, loaded)
		}
		if *addFixture != "" {
			check(t, ml.Save(t.Context(), filepath.Join(*addFixture, name+".model"), model))
			recordings[name] = record(t, s, model)
		}
	}
	if *addFixture != "" {
		check(t, os.WriteFile(filepath.Join(*addFixture, "recorded.json"), must(json.Marshal(recordings)), 0o666))
	}
	if entries := must(os.ReadDir(filepath.Dir(file))); len(entries) != 1 {
		t.Errorf("saving left %v", entries)
	}
}

func TestVersion1StillLoads(t *testing.T) {
	const folder = "testdata/models-v1"
	s := newSession(t)
	var recordings map[string]recording
	check(t, json.Unmarshal(must(os.ReadFile(filepath.Join(folder, "recorded.json"))), &recordings))
	if len(recordings) != 10 {
		t.Fatalf("the fixture has %v", slices.Collect(maps.Keys(recordings)))
	}
	for name, want := range recordings {
		if got := record(t, s, must(ml.Load[ml.Model](t.Context(), filepath.Join(folder, name+".model")))); differ(got, want, 1e-12) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

func TestVersion1WarehouseStillPredicts(t *testing.T) {
	s := newSession(t, sql.WithWarehouse("testdata/warehouse-v1"))
	wantRows(t, query(t, s, "SELECT * FROM predict(sizes, TABLE (VALUES (1), (9) AS t(x)))"), "[[1 small] [9 large]]")
	wantRows(t, query(t, s, "DESCRIBE MODEL sizes").Filter("property IN ('features', 'regParam')"), "[[features x] [regParam 0.01]]")
}

type foreign struct{}

func (foreign) Transform(df *sql.DataFrame) *sql.DataFrame {
	return df
}

func TestBadFiles(t *testing.T) {
	const fixture = "testdata/models-v1/linear.model"
	whole := must(os.ReadFile(fixture))
	file := filepath.Join(t.TempDir(), "m")
	load := func(content []byte) error {
		check(t, os.WriteFile(file, content, 0o666))
		_, err := ml.Load[ml.Model](t.Context(), file)
		return err
	}
	for at := 0; at < len(whole); at += 11 {
		flipped := slices.Clone(whole)
		flipped[at] ^= 0x10
		wantError(t, load(flipped), "ML_UNREADABLE_MODEL", file)
		wantError(t, load(whole[:at]), "ML_UNREADABLE_MODEL", file)
	}
	newer := slices.Clone(whole[:len(whole)-4])
	newer[8] = 2
	wantError(t, load(binary.LittleEndian.AppendUint32(newer, crc32.ChecksumIEEE(newer))), "ML_UNREADABLE_MODEL", "format version 2")
	_, err := ml.Load[*ml.KMeansModel](t.Context(), fixture)
	wantError(t, err, "ML_UNREADABLE_MODEL", "is a *ml.LinearRegressionModel")
	_, err = ml.Load[ml.Model](t.Context(), file+"-missing")
	wantError(t, err, "PATH_NOT_FOUND", "missing")

	precious := strings.Repeat("notes", 10)
	wantError(t, load([]byte(precious)), "ML_UNREADABLE_MODEL", "not a file that Save wrote")
	wantError(t, ml.Save(t.Context(), file, must(ml.Load[*ml.LinearRegressionModel](t.Context(), fixture))), "PATH_ALREADY_EXISTS", "not a model")
	wantError(t, ml.Save(t.Context(), file, &ml.PipelineModel{Stages: []ml.Transformer{foreign{}}}), "UNSUPPORTED_FEATURE", "foreign")
	wantError(t, ml.Save(t.Context(), file, nil), "UNSUPPORTED_FEATURE", "nil")
	if string(must(os.ReadFile(file))) != precious {
		t.Error("another file was replaced")
	}
}
