package workspace

import (
	"hash/fnv"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
)

// rules is an ignore file, with those that it overrides. Nil ignores nothing.
type rules struct {
	outer *rules
	// base is the folder that the patterns start from: empty, or ending in a slash.
	base string
	// digest changes with any file of the chain.
	digest   uint64
	patterns func() patternList
}

// patternList holds the patterns that decide first, first.
type patternList struct {
	all []pattern
	// endings has the last byte of each pattern's suffix, or zero, to be skimmed quickly.
	endings []byte
}

type pattern struct {
	glob                           string
	negated, foldersOnly, anchored bool
	// prefix and suffix are literal ends of glob, which spare most entries the match.
	prefix, suffix string
}

// with adds an ignore file, which is parsed only if a folder must be listed.
func (r *rules) with(base string, content []byte) *rules {
	if len(content) == 0 {
		return r
	}
	h := fnv.New64a()
	h.Write([]byte(base + "\x00"))
	h.Write(content)
	return &rules{
		outer: r, base: base, digest: mix(r.sum(), h.Sum64()),
		patterns: sync.OnceValue(func() patternList { return parsePatterns(string(content)) }),
	}
}

func (r *rules) sum() uint64 {
	if r == nil {
		return 0
	}
	return r.digest
}

func parsePatterns(content string) patternList {
	// Unlike doublestar, git takes braces literally and knows character classes.
	dialect := strings.NewReplacer(`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`,
		"[:digit:]", "0-9", "[:lower:]", "a-z", "[:upper:]", "A-Z", "[:alpha:]", "a-zA-Z", "[:alnum:]", "a-zA-Z0-9")
	var patterns []pattern
	for line := range strings.Lines(strings.TrimPrefix(content, "\ufeff")) {
		line = strings.TrimRight(line, "\r\n")
		glob := strings.TrimRight(line, " ")
		if strings.HasSuffix(glob, `\`) && glob != line {
			glob += " "
		}
		if glob == "" || glob[0] == '#' {
			continue
		}
		var p pattern
		glob, p.negated = strings.CutPrefix(glob, "!")
		glob, p.foldersOnly = strings.CutSuffix(glob, "/")
		p.anchored = strings.Contains(glob, "/")
		if strings.HasSuffix(glob, "/**") {
			glob += "/*" // what is inside, not the folder itself
		}
		p.glob = dialect.Replace(strings.TrimPrefix(glob, "/"))
		p.prefix = p.glob
		if i := strings.IndexAny(p.glob, `*?[\`); i >= 0 {
			p.prefix = p.glob[:i]
		}
		p.suffix = p.glob[strings.LastIndexAny(p.glob, `*?]\/`)+1:]
		if doublestar.ValidatePattern(p.glob) {
			patterns = append(patterns, p)
		}
	}
	slices.Reverse(patterns)
	endings := make([]byte, len(patterns))
	for i, p := range patterns {
		if p.suffix != "" {
			endings[i] = p.suffix[len(p.suffix)-1]
		}
	}
	return patternList{patterns, endings}
}

// ignores judges an entry of a folder that is not itself ignored. The folder's
// path starts at the repository's top, and is empty or ends in a slash.
func (r *rules) ignores(folder, entry string, isFolder bool) bool {
	for ; r != nil; r = r.outer {
		path, patterns := "", r.patterns()
		for i, ending := range patterns.endings {
			if ending != entry[len(entry)-1] && ending != 0 {
				continue
			}
			p := &patterns.all[i]
			if p.foldersOnly && !isFolder || !strings.HasSuffix(entry, p.suffix) {
				continue
			}
			subject := entry
			if p.anchored {
				if path == "" {
					path = folder[len(r.base):] + entry
				}
				subject = path
			}
			if strings.HasPrefix(subject, p.prefix) && doublestar.MatchUnvalidated(p.glob, subject) {
				return !p.negated
			}
		}
	}
	return false
}
