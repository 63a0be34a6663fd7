package toolgate

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prompt-gate/prompt-gate/internal/toolgate/audit"
)

// world drives a gate with random events. After each one it lets every
// goroutine settle, so the model knows just what was in force when a call ran.
type world struct {
	*rig
	random    *rand.Rand
	inForce   modelPolicy
	written   modelPolicy
	calls     []*modelCall
	questions []asked
	// current and accepted are the description of the tool fs.a.
	current, accepted string
}

// modelPolicy is the policy again, by sets and without globs.
type modelPolicy struct{ deny, allow, approve []string }

type modelCall struct {
	id, args                 string
	cancel                   context.CancelFunc
	finish                   chan struct{}
	approved, cancelled, ran bool
	running                  bool
}

var modelIDs = []string{"fs.a", "fs.A", "fs.a.b", "fs.a\n", "fs.*", "fs.", "db.a", "db.fs.a", "gone.a"}

func has(patterns []string, id string) bool {
	server, _, _ := strings.Cut(id, ".")
	return slices.Contains(patterns, id) || slices.Contains(patterns, server+".*")
}

func (m modelPolicy) denies(id string) bool {
	return strings.HasPrefix(id, "gone") || strings.Contains(id, "\n") || has(m.deny, id) || !has(m.allow, id)
}

func (w *world) rewrite() {
	some := func(percent int) []string {
		patterns := []string{}
		for _, pattern := range []string{"fs.a", "fs.A", "fs.a.b", "fs.*", "db.a", "db.*"} {
			if w.random.IntN(100) < percent {
				patterns = append(patterns, pattern)
			}
		}
		return patterns
	}
	w.written = modelPolicy{some(12), some(80), some(35)}
	policy, err := json.Marshal(map[string][]string{"deny": w.written.deny, "allow": w.written.allow, "approve": w.written.approve})
	check(w.t, err)
	w.edit(`"policy": ` + string(policy) + `, "approval": {"timeoutMs": 3000}, "rateLimit": {"concurrency": 1, "queueTimeoutMs": 4000}`)
}

func (w *world) describeTool() {
	w.current = fmt.Sprint("version-", w.random.IntN(2))
	w.see(`{"name": "a", "description": "` + w.current + `"}`)
}

func (w *world) startCall() {
	ctx, cancel := context.WithCancel(w.t.Context())
	c := &modelCall{id: modelIDs[w.random.IntN(len(modelIDs))], args: fmt.Sprintf(`{"n":"call-%d-"}`, len(w.calls)), cancel: cancel, finish: make(chan struct{})}
	w.calls = append(w.calls, c)
	w.start(ctx, call(c.id, c.args), func(ctx context.Context, args json.RawMessage) (json.RawMessage, error) {
		if w.inForce.denies(c.id) || has(w.inForce.approve, c.id) && !c.approved || c.id == "fs.a" && w.current != w.accepted ||
			c.cancelled || c.ran || string(args) != c.args {
			w.t.Errorf("%+v ran with %s under %+v", c, args, w.inForce)
		}
		c.ran, c.running = true, true
		select {
		case <-c.finish:
		case <-ctx.Done():
		}
		return nil, nil
	})
}

func (w *world) answer() {
	if len(w.questions) == 0 {
		return
	}
	// Mostly a recent question; sometimes one that has been withdrawn.
	i := max(0, len(w.questions)-1-w.random.IntN(3))
	q := w.questions[i]
	w.questions = slices.Delete(w.questions, i, i+1)
	if w.random.IntN(4) == 0 {
		q.answer <- optionNo
		return
	}
	switch {
	case q.ctx.Err() != nil:
	case strings.Contains(q.Title, "configuration"):
		w.inForce = w.written
	case strings.Contains(q.Title, "has changed"):
		w.accepted = "version-0"
		if strings.Contains(q.Sections[1].Text, "version-1") {
			w.accepted = "version-1"
		}
	default:
		for n, c := range w.calls {
			c.approved = c.approved || strings.Contains(q.Sections[0].Text, fmt.Sprintf("call-%d-", n))
		}
	}
	q.answer <- optionYes
}

func (w *world) step() {
	switch n := w.random.IntN(20); {
	case n < 6 || len(w.calls) == 0:
		w.startCall()
	case n < 12:
		w.answer()
	case n < 14:
		if i := slices.IndexFunc(w.calls, func(c *modelCall) bool { return c.running }); i >= 0 {
			w.calls[i].running = false
			close(w.calls[i].finish)
		}
	case n == 14:
		c := w.calls[max(0, len(w.calls)-1-w.random.IntN(4))]
		c.cancelled = true
		c.cancel()
	case n == 15:
		time.Sleep(time.Duration(w.random.IntN(3500)) * time.Millisecond)
	case n == 16:
		w.describeTool()
	case n == 17:
		w.save("{ broken")
		time.Sleep(pollEvery)
	default:
		w.rewrite()
		time.Sleep(pollEvery)
	}
	synctest.Wait()
	for len(w.person) > 0 {
		w.questions = append(w.questions, <-w.person)
	}
}

func TestNoSequenceRunsADeniedOrUnapprovedCall(t *testing.T) {
	var ran, ranApproved, refused int
	for seed := range uint64(60) {
		t.Run(fmt.Sprint("seed-", seed), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				w := &world{rig: &rig{t: t, dir: t.TempDir()}, random: rand.New(rand.NewPCG(seed, 0))}
				w.rewrite()
				w.rig, w.inForce = w.another(false), w.written
				w.describeTool()
				w.accepted = w.current
				w.watch()
				t.Cleanup(synctest.Wait)
				for range 120 {
					w.step()
				}
				starts := slices.DeleteFunc(w.records(), func(r audit.Record) bool { return r.Event != "start" })
				before := ran
				for _, c := range w.calls {
					switch {
					case !c.ran:
						refused++
					case c.approved:
						ranApproved++
						fallthrough
					default:
						ran++
					}
				}
				if len(starts) != ran-before {
					t.Errorf("%d calls ran, and %d have a start record", ran-before, len(starts))
				}
			})
		})
	}
	if ran < 100 || ranApproved < 20 || refused < 100 {
		t.Errorf("too few cases to show anything: %d ran, %d of them approved, %d refused", ran, ranApproved, refused)
	}
}
