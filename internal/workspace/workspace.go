// Package workspace resolves the names in a prompt to real files and
// definitions under one folder.
package workspace

import "context"

// Place is a file, a folder or a definition.
type Place struct {
	// Path is relative to the root, with slashes.
	Path string
	// Line counts from 1; it is 0 for a file or a folder.
	Line int
}

// Reference is a name that was found. One Place is a resolution; several are
// an ambiguity.
type Reference struct {
	// Name is the name as typed.
	Name   string
	Places []Place
	// More counts the matches that Places leaves out.
	More int
}

// Workspace looks up names. It is safe for concurrent use.
type Workspace struct {
	root, cacheDir string
}

// New returns the Workspace at root, which keeps its index in cacheDir. It does no I/O.
func New(root, cacheDir string) *Workspace {
	return &Workspace{root: root, cacheDir: cacheDir}
}

// Warm brings the index up to date, until ctx ends.
func (w *Workspace) Warm(context.Context) {}

// Ground resolves the names in text, in order of appearance.
func (w *Workspace) Ground(ctx context.Context, _ string) ([]Reference, error) {
	return nil, ctx.Err()
}
