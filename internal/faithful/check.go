package faithful

import "strings"

// Check lists the faults of a rewrite, which may be a whole prompt or only
// the restated request. No faults means that none was found, not that there is none.
func Check(original, rewrite string, opts Options) []Fault {
	var faults []Fault
	for _, l := range Literals(original) {
		if l.Kind != Name && !strings.Contains(rewrite, l.Text) {
			faults = append(faults, Fault{LostLiteral, "The rewrite loses " + l.Text + ".", l.Text, Original, 1, 1})
		}
	}
	return append(faults, CheckAddition(original, rewrite, opts)...)
}

// CheckAddition lists the faults of one line of guidance, one criterion or
// one question that is to follow the request.
func CheckAddition(original, line string, opts Options) []Fault {
	var faults []Fault
	known := original + strings.Join(opts.Sources, "\n") + strings.Join(opts.Feedback, "\n")
	for _, l := range Literals(line) {
		if l.Kind != Name && !strings.Contains(known, l.Text) {
			faults = append(faults, Fault{InventedLiteral, "The rewrite invents " + l.Text + ".", l.Text, Rewrite, 1, 1})
		}
	}
	return faults
}

func handsOver(string, bool) bool { return false }
func instructs(string) bool       { return false }
