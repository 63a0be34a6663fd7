// Package inboxtest holds a scripted person who answers through the inbox's
// real socket, and an inbox that runs inside a test.
package inboxtest

import (
	"context"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/prompt-gate/prompt-gate/internal/inbox"
	"github.com/prompt-gate/prompt-gate/internal/promptgate"
)

// patience suits a loaded machine, and an agent that is slow to start.
const patience = 2 * time.Minute

// StateDir is the state directory of a user with this HOME and no XDG variables.
func StateDir(home string) string {
	if runtime.GOOS == "darwin" {
		return filepath.Join(home, "Library", "Application Support", "prompt-gate")
	}
	return filepath.Join(home, ".local", "state", "prompt-gate")
}

// Person watches an inbox. The methods that return no error fail the test, so
// they belong on its goroutine.
type Person struct {
	t testing.TB

	mu      sync.Mutex
	watcher *inbox.Watcher
	pid     int
	queue   []inbox.Item
	read    map[string]bool
}

// Attend watches whichever inbox runs in stateDir, now or later, and starts
// none. The person only comes to a question in Next or Await. When the test
// ends, the inbox is stopped.
func Attend(t testing.TB, stateDir string) *Person {
	p := &Person{t: t, read: map[string]bool{}}
	ctx, stop := context.WithCancel(context.Background())
	var watching sync.WaitGroup
	watching.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
			p.follow(ctx, stateDir)
		}
	})
	t.Cleanup(func() {
		stop()
		watching.Wait()
		Stop(t, stateDir)
	})
	return p
}

func (p *Person) follow(ctx context.Context, stateDir string) {
	watcher, err := inbox.Watch(ctx, stateDir)
	for err == nil {
		var queue []inbox.Item
		queue, err = watcher.Next()
		p.mu.Lock()
		p.watcher, p.pid, p.queue = watcher, watcher.PID(), queue
		p.mu.Unlock()
	}
}

// Waiting lists what is in the inbox now, without coming to it.
func (p *Person) Waiting() []inbox.Item {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.queue
}

// Next waits for a question that this person has not read yet, and comes to it.
func (p *Person) Next() inbox.Item {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.t.Context(), patience)
	defer cancel()
	item, err := p.Await(ctx)
	if err != nil {
		p.t.Fatalf("no question came to the inbox: %v", err)
	}
	return item
}

// Await is Next for any goroutine.
func (p *Person) Await(ctx context.Context) (inbox.Item, error) {
	for ; ctx.Err() == nil; time.Sleep(time.Millisecond) {
		p.mu.Lock()
		queue, watcher := p.queue, p.watcher
		i := slices.IndexFunc(queue, func(item inbox.Item) bool { return !item.Working && !p.read[item.Digest] })
		if i >= 0 {
			p.read[queue[i].Digest] = true
		}
		p.mu.Unlock()
		if i >= 0 {
			return queue[i], watcher.Attend(ctx, true)
		}
	}
	return inbox.Item{}, ctx.Err()
}

// Choose picks an option by its ID, such as "allow" or "rewritten".
func (p *Person) Choose(item inbox.Item, choice string) { p.t.Helper(); p.must(item, choice, "") }

// Update gives feedback on a rewrite.
func (p *Person) Update(item inbox.Item, feedback string) {
	p.t.Helper()
	p.must(item, string(promptgate.Update), feedback)
}

// Edit replaces a rewrite, which then comes back as the next question.
func (p *Person) Edit(item inbox.Item, text string) {
	p.t.Helper()
	p.must(item, string(promptgate.Edit), text)
}

// Try answers from any goroutine, and returns the inbox's refusal.
func (p *Person) Try(item inbox.Item, choice, text string) error {
	p.mu.Lock()
	watcher := p.watcher
	p.mu.Unlock()
	return watcher.Answer(p.t.Context(), item, choice, text)
}

func (p *Person) must(item inbox.Item, choice, text string) {
	p.t.Helper()
	if err := p.Try(item, choice, text); err != nil {
		p.t.Fatalf("the inbox refused %q: %v", choice, err)
	}
}

// Gone waits until item has left the inbox.
func (p *Person) Gone(item inbox.Item) {
	p.t.Helper()
	Eventually(p.t, "the question has left the inbox", func() bool {
		return !slices.ContainsFunc(p.Waiting(), func(other inbox.Item) bool { return other.ID == item.ID })
	})
}

// PID is the process of the inbox that was last seen.
func (p *Person) PID() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.pid
}

// KillInbox ends the inbox's process as a crash would. It follows Next.
func (p *Person) KillInbox() {
	p.t.Helper()
	signal(p.t, p.PID(), syscall.SIGKILL)
}

// Text joins all the texts that item shows.
func Text(item inbox.Item) string {
	texts := []string{item.Source}
	if q := item.Question; q != nil {
		texts = append(texts, q.Title)
		for _, s := range q.Sections {
			texts = append(texts, s.Label, s.Before, s.Text)
		}
		for _, o := range q.Options {
			texts = append(texts, o.Label)
		}
	}
	if q := item.Review; q != nil {
		texts = slices.Concat(texts, []string{q.Original, q.Rewritten}, q.Changes, q.Warnings)
		if q.Failure != nil {
			texts = append(texts, q.Failure.Message)
		}
		for _, o := range q.Options {
			texts = append(texts, o.Label)
		}
	}
	return strings.Join(texts, "\n")
}

// Eventually waits until holds, and fails the test if that takes very long.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
