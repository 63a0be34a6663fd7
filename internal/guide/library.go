package guide

import (
	"embed"
	"fmt"
	"strings"
	"sync"
)

// The format of these files is described in docs/guides.md.
//
//go:embed guides/*.txt
var guideFiles embed.FS

// A line is one thing that a guide may add.
type line struct {
	// section is point, done, ask or frame.
	section      string
	detailedOnly bool
	text         string
	// unless names the matters on which the line gives way to the prompt.
	unless []string
}

// A book holds one language's guides by name.
type book map[string][]line

var books sync.Map

// openBook returns nil for a language that has no guides.
func openBook(lang string) book {
	if cached, ok := books.Load(lang); ok {
		return cached.(book)
	}
	text, err := guideFiles.ReadFile("guides/" + lang + ".txt")
	if err != nil {
		return nil
	}
	parsed, err := parseBook(string(text))
	if err != nil {
		panic(fmt.Sprintf("embedded guides/%s.txt: %v", lang, err))
	}
	books.Store(lang, parsed)
	return parsed
}

func parseBook(text string) (book, error) {
	parsed := book{}
	name := ""
	for row := range strings.Lines(text) {
		row = strings.TrimSpace(row)
		switch {
		case row == "" || row[0] == '#':
		case row[0] == '[':
			name = strings.Trim(row, "[]")
			parsed[name] = nil
		default:
			l, err := parseLine(row)
			if err != nil {
				return nil, err
			}
			parsed[name] = append(parsed[name], l)
		}
	}
	return parsed, nil
}

func parseLine(row string) (line, error) {
	key, rest, _ := strings.Cut(row, ": ")
	text, unless, _ := strings.Cut(rest, " | ")
	l := line{text: text, unless: strings.Fields(unless)}
	l.section, l.detailedOnly = strings.CutSuffix(key, "+")
	switch l.section {
	case "point", "done", "ask", "frame":
		return l, nil
	}
	return l, fmt.Errorf("%q starts with none of point, done, ask and frame", row)
}
