package fs

import (
	"os"
	"path/filepath"
	"testing"
)

func TestOtherSpellingsOfWhatIsDenied(t *testing.T) {
	root := t.TempDir()
	limits, err := NewLimits([]string{root}, nil, false)
	if err == nil {
		err = limits.Hide([]string{filepath.Join(root, "clé.txt")})
	}
	if err != nil {
		t.Fatal(err)
	}
	for name, readable := range map[string]bool{"clé.txt": false, "CLE\u0301.TXT": false, "cle.txt": true} {
		if err := CheckRead(WithLimits(t.Context(), limits), filepath.Join(root, name)); (err == nil) != readable {
			t.Errorf("reading %s gave %v", name, err)
		}
	}
	inside := map[string]bool{"store": true, "STORE/a": true, "other/../Store/a": true, "stores/a": false}
	if os.Mkdir(filepath.Join(root, "store"), 0o777) == nil && os.Symlink("store", filepath.Join(root, "link")) == nil {
		inside["link/a"] = true
	}
	for name, want := range inside {
		if MayBeIn(root+"/"+name, root+"/store") != want {
			t.Errorf("%s is not taken to be inside: %t", name, want)
		}
	}
}
