package config

import (
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"
)

func TestAStalledLookupCostsOneWait(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("TERMLSP_PATIENCE", "")
	project := t.TempDir()
	settings := []byte("history.enabled = false\nnoSuchKey = 1\n")
	if err := os.WriteFile(filepath.Join(project, ".termlsp.toml"), settings, 0o600); err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) {
		// The lookup stalls while it reports the unknown key, as it would on a dead disk. The clock is not real.
		recovered := make(chan struct{})
		bounded := NewStore("", func(Problem) { <-recovered }).Bounded("")
		began := time.Now()
		for range 3 {
			if !bounded.For(project).History.Enabled {
				t.Error("these are not the last settings that were found")
			}
		}
		if waited := time.Since(began); waited != lookupTimeout {
			t.Errorf("waited %v", waited)
		}
		close(recovered)
		synctest.Wait()
		if bounded.For(project).History.Enabled {
			t.Error("the project's settings are not found once the disk is back")
		}
	})
}
