package terminal

import (
	"slices"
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
	hints   []string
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
	tick(status ...string)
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
		var options [][]span
		for _, o := range f.options {
			options = append(options, o.spans())
		}
		rows = flow(c, options)
	}
	var hints [][]span
	for _, hint := range f.hints {
		hints = append(hints, []span{{hint, faint}})
	}
	return append(rows, flow(c, hints)...)
}

func (o option) spans() []span { return []span{{"[" + o.key + "]", accent}, {" " + o.label, normal}} }

func widthOf(spans []span) (width int) {
	for _, s := range spans {
		width += uniseg.StringWidth(s.text)
	}
	return width
}

func (f footer) list(c canvas) []string {
	labelWidth, detailWidth := 0, 0
	for _, o := range f.options {
		labelWidth, detailWidth = max(labelWidth, widthOf(o.spans())+2), max(detailWidth, len(o.detail))
	}
	var lines []line
	for _, o := range f.options {
		switch {
		case o.detail == "":
			lines = append(lines, line{spans: o.spans()})
		case labelWidth+detailWidth <= c.width:
			lines = append(lines, line{spans: append(o.spans(), span{strings.Repeat(" ", labelWidth-widthOf(o.spans())) + o.detail, faint})})
		default:
			lines = append(lines, line{spans: o.spans()}, line{span{text: indent + indent}, []span{{o.detail, faint}}})
		}
	}
	return c.rows(lines...)
}

// flow sets items side by side, and starts a new row sooner than split one.
func flow(c canvas, items [][]span) []string {
	var lines []line
	used := 0
	for _, item := range items {
		if used += len(indent) + widthOf(item); len(lines) == 0 || used > c.width {
			lines, used = append(lines, line{spans: item}), widthOf(item)
			continue
		}
		last := &lines[len(lines)-1]
		last.spans = slices.Concat(last.spans, []span{{text: indent}}, item)
	}
	return c.rows(lines...)
}
