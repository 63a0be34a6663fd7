package audit

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// read counts each id in the log and its rotated files, and the lines that are not records.
func read(t *testing.T, f File) (ids map[string]int, torn, files int) {
	paths, err := filepath.Glob(f.Path + "*")
	check(t, err)
	ids = map[string]int{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		check(t, err)
		if int64(len(data)) > f.MaxBytes {
			t.Errorf("%s has %d bytes", path, len(data))
		}
		for line := range strings.Lines(string(data)) {
			var record Record
			if json.Unmarshal([]byte(line), &record) != nil || record.Version != 1 {
				torn++
				continue
			}
			ids[record.ID]++
		}
	}
	return ids, torn, len(paths)
}

func TestWritersShareAndRotateOneFile(t *testing.T) {
	f := File{Path: filepath.Join(t.TempDir(), "new", "audit.jsonl"), MaxBytes: 4096, Keep: 100}
	var writers sync.WaitGroup
	for writer := range 4 {
		writers.Go(func() {
			var log Log
			defer log.Close()
			for n := range 200 {
				if err := log.Write(f, Record{ID: fmt.Sprint(writer, "\n", n)}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	if ids, torn, files := read(t, f); len(ids) != 800 || torn > 0 || files < 5 {
		t.Errorf("got %d records and %d torn lines in %d files", len(ids), torn, files)
	}
}

func TestOnlyTheNewestFilesAreKept(t *testing.T) {
	f := File{Path: filepath.Join(t.TempDir(), "audit.jsonl"), MaxBytes: 50, Keep: 2}
	var log Log
	defer log.Close()
	for n := range 6 {
		check(t, log.Write(f, Record{ID: fmt.Sprint(n)}))
	}
	if ids, _, _ := read(t, f); fmt.Sprint(ids) != "map[3:1 4:1 5:1]" {
		t.Errorf("got %v", ids)
	}
}

func TestATornLineOrADeletedFileSpoilsNothing(t *testing.T) {
	f := File{Path: filepath.Join(t.TempDir(), "audit.jsonl"), MaxBytes: 4096, Keep: 1}
	var log Log
	defer log.Close()
	check(t, log.Write(f, Record{ID: "a"}))
	check(t, os.Remove(f.Path))
	check(t, os.WriteFile(f.Path, []byte(`{"v":1,"id":"to`), 0o600))
	check(t, log.Write(f, Record{ID: "b"}))
	if ids, torn, _ := read(t, f); ids["b"] != 1 || torn != 1 {
		t.Errorf("got %v and %d torn lines", ids, torn)
	}
}

func TestRecordsOutliveAKill(t *testing.T) {
	f := File{Path: os.Getenv("AUDIT_TEST_WRITER"), MaxBytes: 8192, Keep: 1000}
	if f.Path != "" {
		var log Log
		for n := 0; ; n++ {
			check(t, log.Write(f, Record{ID: fmt.Sprint(n)}))
			fmt.Println(n)
		}
	}
	f.Path = filepath.Join(t.TempDir(), "audit.jsonl")
	writer := exec.Command(os.Args[0], "-test.run=TestRecordsOutliveAKill")
	writer.Env = append(os.Environ(), "AUDIT_TEST_WRITER="+f.Path)
	out, err := writer.StdoutPipe()
	check(t, err)
	check(t, writer.Start())
	var written []string
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if written = append(written, lines.Text()); len(written) == 500 {
			check(t, writer.Process.Kill())
		}
	}
	if err := writer.Wait(); err == nil || len(written) < 500 {
		t.Fatalf("the writer ended by itself: %q", written)
	}
	ids, _, _ := read(t, f)
	for _, id := range written {
		if ids[id] != 1 {
			t.Fatalf("record %s appears %d times", id, ids[id])
		}
	}
}
