package inbox

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"slices"
	"time"
)

// draftInterval bounds the work that a fast model makes for each watcher.
const draftInterval = 30 * time.Millisecond

// stream sends the queue as lines of updates, each with only what has changed,
// until the watcher goes or lifetime ends.
func stream[T any](lifetime context.Context, q *queue, render func(Item) T, renderDraft func(string) string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, http.MaxBytesReader(w, r.Body, maxBodyBytes)) // to learn of a disconnect
		w.Header().Set("Content-Type", "application/x-ndjson")
		var sent []entry
		for {
			shown, changed := q.snapshot()
			u := update[T]{PID: os.Getpid(), Queue: []string{}, Items: map[string]T{}, Drafts: map[string]string{}}
			for _, e := range shown {
				var before entry
				if i := slices.IndexFunc(sent, func(s entry) bool { return s.id == e.id }); i >= 0 {
					before = sent[i]
				}
				u.Queue = append(u.Queue, e.id)
				if e.item != before.item {
					u.Items[e.id], before.draft = render(*e.item), ""
				}
				if e.item.Working && e.draft != before.draft {
					u.Drafts[e.id] = renderDraft(e.draft)
				}
			}
			if sent = shown; json.NewEncoder(w).Encode(u) != nil || http.NewResponseController(w).Flush() != nil {
				return
			}
			if len(u.Drafts) > 0 {
				time.Sleep(draftInterval)
			}
			select {
			case <-changed:
			case <-r.Context().Done():
				return
			case <-lifetime.Done():
				return
			}
		}
	}
}
