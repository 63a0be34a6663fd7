package approvals

import (
	"fmt"
	"strings"
	"time"
)

const (
	// maxPause keeps a forgotten pause from leaving the gate open for good.
	maxPause  = 24 * time.Hour
	pauseFile = "pause.json"
)

// ParsePause reads the length of a pause as a person types it.
func ParsePause(typed string) (time.Duration, error) {
	length, err := time.ParseDuration(strings.ToLower(strings.TrimSpace(typed)))
	if err != nil || length <= 0 || length > maxPause {
		return 0, fmt.Errorf("cannot pause for %.40q: give a length of up to 24h with its unit, such as 30m or 2h", typed)
	}
	return length, nil
}

type pause struct {
	From  time.Time `json:"from"`
	Until time.Time `json:"until"`
}

// Pause lets every prompt through the hooks for length, in place of any earlier pause.
func (s *Store) Pause(length time.Duration) (until time.Time, err error) {
	now := time.Now()
	until = now.Add(length)
	return until, s.locked(func() error { return save(s.path(pauseFile), pause{now, until}) })
}

// Resume ends the pause, if there is one.
func (s *Store) Resume() error { return remove(s.path(pauseFile)) }

// Paused reports whether the hooks are paused, and until when.
func (s *Store) Paused() (until time.Time, paused bool) {
	p, found := load[pause](s.path(pauseFile))
	return p.Until, found && within(p.From, min(p.Until.Sub(p.From), maxPause))
}
