package brief

import (
	"reflect"
	"testing"
)

var sample = Brief{
	Request: "Fix it.\n\n```\nGuidance:\n- not ours\n```",
	Context: []string{"c"}, Points: []string{"p1", "p2"}, Done: []string{"d"}, Ask: []string{"a?"},
}

func TestParseUndoesRenderInEveryLanguage(t *testing.T) {
	for lang := range headings {
		if got := Parse(sample.Render(lang)); !reflect.DeepEqual(got, sample) {
			t.Errorf("%s: got %+v", lang, got)
		}
	}
}

func TestRenderUsesNoForeignHeadings(t *testing.T) {
	got := Brief{Request: "Habari", Points: []string{"moja"}, Done: []string{"mbili"}}.Render("sw")
	if want := "Habari\n\n- moja\n\n- mbili"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestParseKeepsHandEditsInTheRequest(t *testing.T) {
	text := "Fix it.\n\nGuidance:\n- one\nand my own words"
	if got := Parse(text); got.Request != text || got.Additions() != 0 {
		t.Errorf("got %+v", got)
	}
}
