//go:build unix

package fs

import (
	"os/exec"
	"sync"
	"testing"
)

func TestUnlockHoldsWhileProcessesStart(t *testing.T) {
	var starting sync.WaitGroup
	defer starting.Wait()
	done := make(chan struct{})
	starting.Go(func() {
		defer close(done)
		for range 50 {
			if err := exec.Command("true").Run(); err != nil {
				t.Error(err)
			}
		}
	})
	folder := t.TempDir()
	for {
		unlock, err := Local{}.Lock(folder)
		if err != nil {
			t.Fatal(err)
		}
		unlock()
		select {
		case <-done:
			return
		default:
		}
	}
}
