package custom

import (
	_ "embed"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed bridge.js
var bridge string

// commandLine runs a module through the bridge, and anything else as it is.
func commandLine(program string) ([]string, error) {
	if !slices.Contains([]string{".js", ".mjs", ".cjs"}, strings.ToLower(filepath.Ext(program))) {
		return []string{program}, nil
	}
	path, err := filepath.Abs(program)
	if err != nil {
		return nil, err
	}
	if script, err := isExecutableScript(path); err != nil || script {
		return []string{path}, err
	}
	node, err := exec.LookPath("node")
	if err != nil {
		return nil, errors.New("a JavaScript module needs node on PATH; install Node.js 20 or later")
	}
	return []string{node, "--eval", bridge, "--", path}, nil
}

func isExecutableScript(path string) (bool, error) {
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return false, err
	}
	start, err := io.ReadAll(io.LimitReader(file, 2))
	return info.Mode()&0o111 != 0 && string(start) == "#!", err
}
