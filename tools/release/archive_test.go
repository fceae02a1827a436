package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"testing"
)

func TestZipIsWholeAndRepeatable(t *testing.T) {
	members := []member{{"folder/gosql.exe", 0o755, []byte("program")}}
	packed, err := packZip(members)
	if again, _ := packZip(members); err != nil || !bytes.Equal(packed, again) {
		t.Fatal("packing again gives other bytes", err)
	}
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		t.Fatal(err)
	}
	if data, err := fs.ReadFile(archive, "folder/gosql.exe"); err != nil || string(data) != "program" {
		t.Errorf("the archive has %q, %v", data, err)
	}
}
