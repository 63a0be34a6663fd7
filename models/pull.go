package models

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

// PullOptions configures [Store.Pull]. The zero value pulls GGUF files from
// huggingface.co. Proxies come from HTTPS_PROXY, HTTP_PROXY and NO_PROXY.
type PullOptions struct {
	// Endpoint is the URL of a mirror of the hub.
	Endpoint string
	// Token is sent to the hub's own scheme, host and port, and nowhere else.
	Token string
	// StallTimeout is how long a server may stay silent; a minute if zero.
	StallTimeout time.Duration
	// Convert writes a folder of safetensors to dst as a Q8_0 GGUF. Without it,
	// such models are refused.
	Convert func(ctx context.Context, dir, dst string) error
	// CheckConvertible, if set, sees that folder before the weights are
	// downloaded, and refuses what Convert would.
	CheckConvertible func(dir string) error
	// OnProgress, if set, is called from Pull's goroutine. It is never called
	// for a model that is already stored.
	OnProgress func(Progress)

	firstRetry time.Duration
	freeBytes  func(dir string) (int64, error)
}

// A Stage is what a pull is doing. More may be added.
type Stage int

// The stages of a pull.
const (
	Waiting     Stage = iota + 1 // for another pull of the same model
	Downloading                  // File, of which Done bytes are there
	Retrying                     // after Err
	Checking                     // File's digest
	Converting
)

// Progress reports on a pull. File and Err may hold text from the server.
type Progress struct {
	Stage       Stage
	File        string
	Done, Total int64 // Total is 0 when the server does not tell
	Err         error
}

// Pull stores a model: a catalogue name, owner/repo[:quant] or a GGUF's URL. It
// opens no connection when the model is already there. A pull that fails or is
// killed leaves no model, and the next one goes on from where it stopped.
func (s *Store) Pull(ctx context.Context, name string, options PullOptions) (Model, error) {
	ref, err := parseReference(name)
	if err != nil {
		return Model{}, err
	}
	if model, ok := s.current(ref); ok {
		if ref.sha256 != "" && ref.sha256 != model.digest {
			return Model{}, fmt.Errorf("%s is stored with another SHA-256; run `prompt-gate models rm %[1]s` first", model.name)
		}
		s.sweep(model.name)
		return model, nil
	}
	if ref.url == nil && ref.repository == "" && indexOf(s.catalogue, ref.name) < 0 {
		return Model{}, fmt.Errorf("%q is %w: give qwen, qwen-4b, smollm, owner/repo[:quant] or a URL", ref.name, ErrBadName)
	}
	model, err := s.pull(ctx, ref, options)
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		err = fmt.Errorf("%w; make room and pull again to go on, or move the store with PROMPT_GATE_MODELS_DIR", err)
	}
	if err != nil {
		return Model{}, fmt.Errorf("cannot pull %s: %w", ref.name, err)
	}
	return model, nil
}

// current finds a stored model, unless the catalogue now pins other weights.
func (s *Store) current(ref reference) (Model, bool) {
	model, err := s.find(ref)
	if i := indexOf(s.catalogue, ref.name); i >= 0 && s.catalogue[i].weightsDigest() != model.weightsDigest {
		return Model{}, false
	}
	return model, err == nil
}

// sweep removes, if it can, what a pull left that was killed in its last step.
func (s *Store) sweep(name string) {
	if _, err := os.Stat(s.workDir(name)); err != nil {
		return
	}
	if lock, locked, _ := s.tryLock(name); locked {
		defer lock.Close()
		_ = os.RemoveAll(s.workDir(name))
	}
}

func (s *Store) pull(ctx context.Context, ref reference, options PullOptions) (Model, error) {
	c, err := newClient(options)
	if err != nil {
		return Model{}, err
	}
	var src source
	switch {
	case ref.url != nil:
		src, err = c.urlSource(ctx, ref)
	case ref.repository != "":
		src, err = c.repositorySource(ctx, ref)
	default:
		src = c.catalogueSource(s.catalogue[indexOf(s.catalogue, ref.name)])
	}
	if err != nil {
		return Model{}, err
	}

	lock, locked, err := s.tryLock(src.name)
	if err == nil && !locked {
		c.report(Progress{Stage: Waiting})
		_, err = lock.TryLockContext(ctx, 100*time.Millisecond)
	}
	if err != nil {
		return Model{}, err
	}
	defer lock.Close()
	if model, ok := s.current(reference{name: src.name}); ok {
		return model, nil
	}

	work := s.workDir(src.name)
	ready, err := (&staging{client: c, options: options, source: src, work: work}).build(ctx)
	if err != nil {
		if bytesUnder(work) == 0 {
			_ = os.RemoveAll(work) // nothing to go on from
		}
		return Model{}, err
	}
	if err := s.install(ready, src.name); err != nil {
		return Model{}, err
	}
	if err := os.RemoveAll(work); err != nil {
		return Model{}, err
	}
	return s.load(strings.ToLower(src.name))
}

// tryLock takes the lock that guards a model and its unfinished download. Lock
// files stay, since removing one would let two processes hold it.
func (s *Store) tryLock(name string) (lock *flock.Flock, locked bool, err error) {
	lock = flock.New(filepath.Join(s.root, locksDir, directoryOf(name)), flock.SetPermissions(0o644))
	if err = os.MkdirAll(filepath.Dir(lock.Path()), 0o755); err == nil {
		locked, err = lock.TryLock()
	}
	if err != nil {
		return nil, false, fmt.Errorf("cannot write to the model store (%w); PROMPT_GATE_MODELS_DIR moves it", err)
	}
	return lock, locked, nil
}

// install makes a finished directory the model. Files are never written in
// place: a process that has the old ones mapped keeps them.
func (s *Store) install(ready, name string) error {
	dir := s.modelDir(name)
	if err := discard(dir); err != nil {
		return err
	}
	return os.Rename(ready, dir)
}

// discard removes the record first, so that an interrupted removal leaves
// nothing that passes for a model. It needs no free space.
func discard(dir string) error {
	if info, err := os.Lstat(dir); err == nil && info.IsDir() {
		if err := os.RemoveAll(filepath.Join(dir, recordFile)); err != nil {
			return err
		}
	}
	return os.RemoveAll(dir)
}
