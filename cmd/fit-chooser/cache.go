package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/prompt-gate/prompt-gate/engine"
	"github.com/prompt-gate/prompt-gate/engine/local"
)

// cachedReader keeps each Reading on disk, keyed by the model file and the question.
type cachedReader struct {
	*local.Provider
	dir, modelDigest string
}

func (c cachedReader) Read(ctx context.Context, req engine.Request) (engine.Reading, error) {
	key := sha256.Sum256(fmt.Appendf(nil, "%s %q %q", c.modelDigest, req.Messages, req.Lead))
	path := filepath.Join(c.dir, fmt.Sprintf("%x.json", key))

	var reading engine.Reading
	if stored, err := os.ReadFile(path); err == nil && json.Unmarshal(stored, &reading) == nil {
		return reading, nil
	}
	reading, err := c.Provider.Read(ctx, req)
	if err != nil {
		return reading, err
	}
	stored, err := json.Marshal(reading)
	if err != nil {
		return reading, err
	}
	return reading, os.WriteFile(path, stored, 0o644)
}
