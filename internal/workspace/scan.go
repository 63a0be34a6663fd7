package workspace

import (
	"context"
	"encoding/binary"
	"os"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/prompt-gate/prompt-gate/internal/workspace/symbol"
)

// backlog is a run of one folder's files, some of them unread.
type backlog struct {
	folder string
	files  []file
}

// unreadIn finds the source files whose keys are missing or out of date.
func unreadIn(top *folder) (work []backlog, unread, sources int) {
	const batch = 128
	top.walk(func(f *folder) {
		for i, end := 0, 0; i < len(f.files); i++ {
			if f.files[i].source {
				sources++
			}
			if !f.files[i].unread() {
				continue
			}
			if unread++; i >= end {
				end = min(i+batch, len(f.files))
				work = append(work, backlog{f.path, f.files[i:end]})
			}
		}
	})
	return work, unread, sources
}

// scan reads files until ctx ends, and returns how many it finished.
func (s *site) scan(ctx context.Context, work []backlog) int {
	var next, done atomic.Int64
	var group sync.WaitGroup
	for range min(workers(), len(work)) {
		group.Go(func() {
			var buffer []byte
			for i := next.Add(1) - 1; i < int64(len(work)) && ctx.Err() == nil; i = next.Add(1) - 1 {
				done.Add(s.scanRun(ctx, work[i], &buffer))
			}
		})
	}
	group.Wait()
	return int(done.Load())
}

func (s *site) scanRun(ctx context.Context, run backlog, buffer *[]byte) (done int64) {
	dir, err := s.openFolder(run.folder)
	if err != nil {
		return 0
	}
	defer dir.Close()
	fd := int(dir.Fd())
	for i := range run.files {
		f := &run.files[i]
		if !f.unread() || ctx.Err() != nil {
			continue
		}
		var version stamp
		if *buffer, version, err = readRegular(fd, f.name, *buffer); err == nil || isAbsence(err) {
			f.keys, f.stamp, f.current = keysOf(symbol.Definitions(f.name, *buffer)), version, true
			done++
		}
	}
	return done
}

func (s *site) openFolder(path string) (*os.File, error) {
	return s.OpenFile(path+".", os.O_RDONLY|unix.O_DIRECTORY|unix.O_NONBLOCK, 0)
}

// definitions reads a file as it is now.
func (s *site) definitions(folder, entry string) ([]symbol.Definition, error) {
	dir, err := s.openFolder(folder)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	content, _, err := readRegular(int(dir.Fd()), entry, nil)
	return symbol.Definitions(entry, content), err
}

func keysOf(definitions []symbol.Definition) string {
	keys := make([]byte, 0, 8*len(definitions))
	for _, d := range definitions {
		if !d.NeedsOwner {
			keys = binary.LittleEndian.AppendUint32(keys, uint32(symbolKey("", d.Name)))
		}
		if d.Owner != "" {
			keys = binary.LittleEndian.AppendUint32(keys, uint32(symbolKey(d.Owner, d.Name)))
		}
	}
	return string(keys)
}
