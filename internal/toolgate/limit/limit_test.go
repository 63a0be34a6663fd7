package limit

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"
)

func enter(t *testing.T, lanes *Lanes, tenant string, settings Settings, want error) *Pass {
	t.Helper()
	pass, err := lanes.Enter(t.Context(), "a", tenant, settings)
	if !errors.Is(err, want) {
		t.Fatalf("got %v, want %v", err, want)
	}
	return pass
}

func TestTheQueueIsOrderedBoundedAndCancellable(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var lanes Lanes
		settings := Settings{Concurrency: 1, MaxQueue: 3, QueueTimeout: time.Minute, MaxTenants: 9}
		first := enter(t, &lanes, "", settings, nil)
		cancellable, cancel := context.WithCancel(t.Context())
		order := make(chan string, 3)
		for n, ctx := range []context.Context{t.Context(), cancellable, t.Context()} {
			go func() {
				pass, err := lanes.Enter(ctx, "a", "", settings)
				order <- fmt.Sprint(n, err)
				if err == nil {
					pass.Leave(Success)
				}
			}()
			synctest.Wait()
		}
		enter(t, &lanes, "", settings, ErrQueueFull)
		enter(t, &lanes, "other", settings, nil).Leave(Success)
		cancel()
		synctest.Wait()
		first.Leave(Success)
		if got := fmt.Sprint([]string{<-order, <-order, <-order}); got != "[1 context canceled 0 <nil> 2 <nil>]" {
			t.Errorf("got %s", got)
		}
		synctest.Wait()
		if len(lanes.byServer["a"]) > 0 {
			t.Error("an idle tenant is kept")
		}
		enter(t, &lanes, "", settings, nil)
		enter(t, &lanes, "", settings, ErrQueueTimeout)
	})
}

func TestTheBreakerSendsOneProbe(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var lanes Lanes
		settings := Settings{Threshold: 2, Cooldown: time.Second, MaxTenants: 9}
		slow := enter(t, &lanes, "", settings, nil)
		for _, outcome := range []Outcome{Failure, Success, Failure, Neutral, Failure} {
			enter(t, &lanes, "", settings, nil).Leave(outcome)
		}
		slow.Leave(Success)
		for _, outcome := range []Outcome{Failure, Success} {
			enter(t, &lanes, "", settings, ErrOpen)
			time.Sleep(time.Second)
			enter(t, &lanes, "", settings, nil).Leave(Neutral)
			probe := enter(t, &lanes, "", settings, nil)
			enter(t, &lanes, "", settings, ErrOpen)
			probe.Leave(outcome)
		}
		enter(t, &lanes, "", settings, nil)
		enter(t, &lanes, "", settings, nil)
	})
}

func TestTenantsAreBounded(t *testing.T) {
	var lanes Lanes
	settings := Settings{Threshold: 2, Cooldown: time.Hour, MaxTenants: 2}
	for n := range 100 {
		enter(t, &lanes, fmt.Sprint(n), settings, nil).Leave(Failure)
	}
	if kept := len(lanes.byServer["a"]); kept > 2 {
		t.Errorf("%d tenants are kept", kept)
	}
	enter(t, &lanes, "x", settings, nil)
	enter(t, &lanes, "y", settings, nil)
	enter(t, &lanes, "z", settings, ErrTenants)
	enter(t, &lanes, "", settings, nil)
}
