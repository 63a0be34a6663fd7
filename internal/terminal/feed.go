package terminal

import (
	"context"
	"sync"
	"time"

	"github.com/prompt-gate/prompt-gate/internal/inbox"
)

// attention is how long a person counts as looking after their last key.
const attention = 90 * time.Second

// feed follows the inbox, from one of its processes to the next, and tells it
// whether a person is at this terminal.
type feed struct {
	// stirred holds a signal when there may be something to tell.
	stirred chan struct{}

	mu      sync.Mutex
	watcher *inbox.Watcher
	queue   []inbox.Item
	// onChange is called, under the lock, with each new queue.
	onChange func([]inbox.Item)
	lastKey  time.Time
	// acted is a key that was pressed while a question waited, and is yet to be told.
	acted bool
}

func newFeed() *feed { return &feed{stirred: make(chan struct{}, 1), lastKey: time.Now()} }

// follow returns when ctx ends, or no inbox can be started.
func (f *feed) follow(ctx context.Context, client *inbox.Client) error {
	for {
		watcher, err := client.Watch(ctx)
		if err != nil {
			return err
		}
		for err == nil {
			var queue []inbox.Item
			queue, err = watcher.Next()
			f.mu.Lock()
			if len(queue) > len(f.queue) {
				f.stir()
			}
			if f.watcher, f.queue = watcher, queue; f.onChange != nil {
				f.onChange(queue)
			}
			f.mu.Unlock()
		}
	}
}

func (f *feed) current() (*inbox.Watcher, []inbox.Item) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.watcher, f.queue
}

// observe calls onChange with the queue now, and in place of the last observer from now on.
func (f *feed) observe(onChange func([]inbox.Item)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.onChange = onChange
	onChange(f.queue)
}

func (f *feed) keyPressed() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.lastKey, f.acted = time.Now(), len(f.queue) > 0
	f.stir()
}

func (f *feed) stir() {
	select {
	case f.stirred <- struct{}{}:
	default:
	}
}

func (f *feed) reportPresence(ctx context.Context) {
	for ticks := time.Tick(time.Second); ctx.Err() == nil; {
		select {
		case <-ticks:
		case <-f.stirred:
		case <-ctx.Done():
		}
		f.mu.Lock()
		watcher, acted, isLooking := f.watcher, f.acted, len(f.queue) > 0 && time.Since(f.lastKey) < attention
		f.acted = false
		f.mu.Unlock()
		if isLooking {
			_ = watcher.Attend(ctx, acted) // follow notices a lost inbox
		}
	}
}
