package terminal

import (
	"strings"

	"github.com/rivo/uniseg"
)

// page lays out the texts that a question is about. A page that is too tall is
// asked again with cramped set, and then puts what matters most at the top.
type page func(c canvas, cramped bool) []string

// option is a key and what it does.
type option struct {
	key, label string
	detail     string // shown where there is room
}

// footer is what stands below the page, and never scrolls away.
type footer struct {
	notice  string
	title   string
	field   *field
	options []option
	hint    string
}

// display is the screen of a terminal, or the paper of a dumb one.
type display interface {
	enter()
	leave()
	// present replaces the page, and empties the footer.
	present(page)
	// draft shows, below the page, text that is still being written.
	draft(text string)
	// ask replaces the footer.
	ask(footer)
	// tick says how the model's work is going.
	tick(status string)
	// scroll moves the page, and reports whether the key is one that does.
	scroll(key) bool
	// refresh makes the terminal show all of the above, at its present size.
	refresh()
}

const fieldPrompt = "> "

func (f footer) heading(c canvas) []string {
	var lines []line
	if f.notice != "" {
		lines = append(lines, styled(f.notice, yellow))
	}
	if f.title != "" {
		lines = append(lines, styled(f.title, bold))
	}
	return c.rows(lines...)
}

// menu lists the options one below the other with their details, if they have
// any and maxRows allows; otherwise side by side.
func (f footer) menu(c canvas, maxRows int) []string {
	var rows []string
	if len(f.options) > 0 && f.options[0].detail != "" {
		rows = f.list(c)
	}
	if rows == nil || len(rows) > maxRows {
		rows = f.flow(c)
	}
	if f.hint != "" {
		rows = append(rows, c.rows(styled(f.hint, faint))...)
	}
	return rows
}

func (o option) spans() []span { return []span{{"[" + o.key + "]", accent}, {" " + o.label, normal}} }

func (o option) width() int { return len("[] ") + uniseg.StringWidth(o.key+o.label) }

func (f footer) list(c canvas) []string {
	labelWidth, detailWidth := 0, 0
	for _, o := range f.options {
		labelWidth, detailWidth = max(labelWidth, o.width()+2), max(detailWidth, len(o.detail))
	}
	var lines []line
	for _, o := range f.options {
		switch {
		case o.detail == "":
			lines = append(lines, line{spans: o.spans()})
		case labelWidth+detailWidth <= c.width:
			lines = append(lines, line{spans: append(o.spans(), span{strings.Repeat(" ", labelWidth-o.width()) + o.detail, faint})})
		default:
			lines = append(lines, line{spans: o.spans()}, line{span{text: indent + indent}, []span{{o.detail, faint}}})
		}
	}
	return c.rows(lines...)
}

func (f footer) flow(c canvas) []string {
	var lines []line
	used := 0
	for _, o := range f.options {
		if used += len(indent) + o.width(); len(lines) == 0 || used > c.width {
			lines, used = append(lines, line{spans: o.spans()}), o.width()
			continue
		}
		last := &lines[len(lines)-1]
		last.spans = append(append(last.spans, span{text: indent}), o.spans()...)
	}
	return c.rows(lines...)
}
