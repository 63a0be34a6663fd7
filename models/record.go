package models

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
)

const (
	recordFile    = "model.json"
	recordVersion = 1
)

// A record describes the files beside it. docs/models.md is its contract.
type record struct {
	Version       int          `json:"version"`
	Name          string       `json:"name"`
	Source        string       `json:"source"`
	Revision      string       `json:"revision,omitempty"`
	WeightsSHA256 string       `json:"weights_sha256"`
	Files         []storedFile `json:"files"`
}

type storedFile struct {
	Name   string `json:"name"`
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
}

// readRecord also checks that the files are there, at their recorded sizes.
func readRecord(dir string) (record, error) {
	data, err := os.ReadFile(filepath.Join(dir, recordFile))
	if err != nil {
		return record{}, err
	}
	var r record
	if err := json.Unmarshal(data, &r); err != nil {
		return record{}, fmt.Errorf("%s: %w", recordFile, err)
	}
	if r.Version != recordVersion {
		return record{}, fmt.Errorf("%s has version %d, and this prompt-gate reads version %d", recordFile, r.Version, recordVersion)
	}
	if len(r.Files) == 0 || !namePattern().MatchString(r.Name) {
		return record{}, errors.New(recordFile + " lacks a name or files")
	}
	for _, file := range r.Files {
		if file.Name != safeName(file.Name) {
			return record{}, fmt.Errorf("%s lists %q, which is not a file beside it", recordFile, file.Name)
		}
		info, err := os.Stat(filepath.Join(dir, file.Name))
		if err != nil {
			return record{}, err
		}
		if info.Size() != file.Size {
			return record{}, fmt.Errorf("%s has %d bytes instead of %d", file.Name, info.Size(), file.Size)
		}
	}
	return r, nil
}

// jointDigest is the digest of a single file, or a hash of several files' digests.
func jointDigest(files []storedFile) string {
	if len(files) == 1 {
		return files[0].SHA256
	}
	var digests strings.Builder
	for _, file := range files {
		digests.WriteString(file.SHA256)
	}
	sum := sha256.Sum256([]byte(digests.String()))
	return hex.EncodeToString(sum[:])
}

// writeRecord flushes the model's files first, so that after a power cut a
// record never stands beside files that were not yet written.
func writeRecord(dir string, r record) error {
	for _, file := range r.Files {
		f, err := os.Open(filepath.Join(dir, file.Name))
		if err != nil {
			return err
		}
		if err := errors.Join(f.Sync(), f.Close()); err != nil {
			return err
		}
	}
	data, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	return renameio.WriteFile(filepath.Join(dir, recordFile), append(data, '\n'), 0o644, renameio.WithTempDir(dir))
}

func describeFile(ctx context.Context, path string) (storedFile, error) {
	f, err := os.Open(path)
	if err != nil {
		return storedFile{}, err
	}
	defer f.Close()
	defer context.AfterFunc(ctx, func() { _ = f.Close() })()
	hash := sha256.New()
	size, err := io.Copy(hash, f)
	if err != nil {
		return storedFile{}, cmp.Or(context.Cause(ctx), err)
	}
	return storedFile{Name: filepath.Base(path), Size: size, SHA256: hex.EncodeToString(hash.Sum(nil))}, nil
}
