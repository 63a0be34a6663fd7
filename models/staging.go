package models

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/dustin/go-humanize"
	"golang.org/x/sys/unix"
)

const modelFile = "model.gguf"

// A staging builds a model's directory inside its work directory.
type staging struct {
	*client
	options PullOptions
	source  source
	work    string
}

// build returns a directory that holds the checked model and its record.
func (s *staging) build(ctx context.Context) (string, error) {
	firstWeights := slices.IndexFunc(s.source.files, isSafetensors)
	converting := firstWeights >= 0
	if converting && s.options.Convert == nil {
		return "", errors.New("it is published as safetensors, and there is no converter")
	}
	dir, err := s.prepare()
	if err != nil {
		return "", err
	}
	names := s.localNames(converting)
	var needed int64
	for i, file := range s.source.files {
		needed += max(0, file.size-sizeOf(filepath.Join(dir, names[i])))
		if isSafetensors(file) {
			needed += file.size * 17 / 32 // Q8_0 keeps 32 two-byte weights in 34 bytes
		}
	}
	if err := s.checkRoom(needed); err != nil {
		return "", err
	}

	var files []storedFile
	for i, remote := range s.source.files {
		if i == firstWeights && s.options.CheckConvertible != nil {
			if err := s.options.CheckConvertible(dir); err != nil {
				return "", s.abandon(err)
			}
		}
		d := download{client: s.client, remoteFile: remote, checkRoom: s.checkRoom,
			local: filepath.Join(dir, names[i]), notePath: filepath.Join(dir+notesSuffix, names[i])}
		file, err := d.run(ctx)
		if err != nil {
			return "", err
		}
		files = append(files, file)
	}

	r := record{Version: recordVersion, Name: s.source.name, Source: s.source.origin, Revision: s.source.revision,
		WeightsSHA256: jointDigest(files[max(firstWeights, 0):]), Files: files}
	if converting {
		if dir, r.Files, err = s.convert(ctx, dir); err != nil {
			return "", err
		}
	}
	if _, err := inspect(filepath.Join(dir, r.Files[0].Name)); err != nil {
		return "", s.abandon(fmt.Errorf("the download was discarded: %w", err))
	}
	return dir, writeRecord(dir, r)
}

const notesSuffix = ".notes"

// prepare returns the directory for these very files, and clears out what
// earlier pulls left of other versions or of a conversion.
func (s *staging) prepare() (string, error) {
	hash := sha256.New()
	for _, file := range s.source.files {
		fmt.Fprintln(hash, file.path, file.size, file.sha256)
	}
	name := fmt.Sprintf("%x", hash.Sum(nil)[:8])
	leftovers, _ := os.ReadDir(s.work)
	for _, left := range leftovers {
		if left.Name() != name && left.Name() != name+notesSuffix {
			if err := os.RemoveAll(filepath.Join(s.work, left.Name())); err != nil {
				return "", err
			}
		}
	}
	dir := filepath.Join(s.work, name)
	return dir, errors.Join(os.MkdirAll(dir, 0o755), os.MkdirAll(dir+notesSuffix, 0o755))
}

// localNames names the files on disk. A server chooses none of them: those to
// be converted have been matched against fixed names.
func (s *staging) localNames(converting bool) []string {
	files := s.source.files
	switch {
	case converting:
		names := make([]string, len(files))
		for i, file := range files {
			names[i] = file.path
		}
		return names
	case len(files) == 1:
		return []string{modelFile}
	}
	return partNames(fileStem(modelFile), len(files))
}

func (s *staging) convert(ctx context.Context, from string) (string, []storedFile, error) {
	s.report(Progress{Stage: Converting})
	dir := filepath.Join(s.work, "converted")
	if err := os.Mkdir(dir, 0o755); err != nil {
		return "", nil, err
	}
	if err := s.options.Convert(ctx, from, filepath.Join(dir, modelFile)); err != nil {
		return "", nil, errors.Join(err, os.RemoveAll(dir))
	}
	file, err := describeFile(ctx, filepath.Join(dir, modelFile))
	return dir, []storedFile{file}, err
}

// abandon removes downloads that no later pull could use.
func (s *staging) abandon(cause error) error {
	return errors.Join(cause, os.RemoveAll(s.work))
}

func (s *staging) checkRoom(needed int64) error {
	measure := s.options.freeBytes
	if measure == nil {
		measure = freeBytes
	}
	free, err := measure(s.work)
	if err != nil {
		return err
	}
	if needed > free {
		return fmt.Errorf("%w: it needs %s more, and %s is free", unix.ENOSPC, humanize.Bytes(uint64(needed)), humanize.Bytes(uint64(free)))
	}
	return nil
}

func freeBytes(dir string) (int64, error) {
	var disk unix.Statfs_t
	if err := unix.Statfs(dir, &disk); err != nil {
		return 0, fmt.Errorf("cannot measure free space: %w", err)
	}
	return int64(disk.Bavail * uint64(disk.Bsize)), nil
}

func bytesUnder(dir string) int64 {
	var total int64
	_ = filepath.WalkDir(dir, func(path string, e fs.DirEntry, err error) error {
		if err == nil && e.Type().IsRegular() {
			total += sizeOf(path)
		}
		return nil
	})
	return total
}
