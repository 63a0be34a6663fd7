package upstream

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/prompt-gate/prompt-gate/internal/proxy/wire"
)

const (
	maxAsks = 256
	// afterlife is how long a cancelled call is taken to be still running.
	afterlife = 30 * time.Second
	// sortingOut is how long a request may wait for other clients' calls to end.
	sortingOut = 10 * time.Second
)

// ErrCallEnded from Caller.Ask has the request put through another open call.
var ErrCallEnded = errors.New("the call has ended")

// receiveRequest answers a server's request in the background.
func (c *conn) receiveRequest(m wire.Message, origin *exchange) {
	ctx, cancel := context.WithCancel(c.ctx)
	suspects, gone := c.suspects(origin)
	c.mu.Lock()
	_, repeated := c.asks[string(m.ID)]
	refused := repeated || len(c.asks) >= maxAsks
	if !refused {
		c.asks[string(m.ID)] = cancel
	}
	c.mu.Unlock()
	if refused {
		cancel()
		_ = c.transport.post(wire.Reply(m.ID, nil, wire.Errorf(jsonrpc.CodeInvalidRequest, "at most %d requests may be open, each with its own id", maxAsks)))
		return
	}
	go func() {
		defer cancel()
		var result json.RawMessage
		var err error
		if m.Method != "ping" {
			result, err = c.ask(ctx, m, suspects, gone)
		}
		c.mu.Lock()
		delete(c.asks, string(m.ID))
		c.mu.Unlock()
		if ctx.Err() == nil {
			_ = c.transport.post(wire.Reply(m.ID, result, err))
		}
	}()
}

func (c *conn) withdraw(id json.RawMessage) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if cancel := c.asks[string(id)]; cancel != nil {
		cancel()
	}
}

func (c *conn) noteAbandoned(e *exchange) {
	if e.Caller == nil || c.server.opts.Sole != nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.forgetAbandoned()
	c.abandoned[e.Client] = time.Now()
}

func (c *conn) forgetAbandoned() {
	maps.DeleteFunc(c.abandoned, func(_ any, when time.Time) bool { return time.Since(when) > afterlife })
}

// suspects lists the calls that may have caused a message, which on stdio does
// not say, and the clients whose cancelled calls may have.
func (c *conn) suspects(origin *exchange) (calls []*exchange, gone []any) {
	if origin != nil && origin.Caller != nil {
		return []*exchange{origin}, nil
	}
	if origin != nil {
		return nil, nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range c.open {
		if e.Caller != nil {
			calls = append(calls, e)
		}
	}
	c.forgetAbandoned()
	return calls, slices.Collect(maps.Keys(c.abandoned))
}

// addressee is nil unless only one client can be meant.
func (c *conn) addressee(origin *exchange) Caller { return c.choose(c.suspects(origin)) }

func (c *conn) choose(calls []*exchange, gone []any) Caller {
	if len(calls) == 0 {
		return c.server.opts.Sole
	}
	client := calls[0].Client
	if slices.ContainsFunc(calls, func(e *exchange) bool { return e.Client != client }) ||
		slices.ContainsFunc(gone, func(other any) bool { return other != client }) {
		return nil
	}
	return calls[0].Caller
}

// ask rules out each call that ends meanwhile, since the one that asked is waiting.
func (c *conn) ask(ctx context.Context, m wire.Message, calls []*exchange, gone []any) (json.RawMessage, error) {
	for deadline := time.Now().Add(sortingOut); time.Now().Before(deadline); {
		if caller := c.choose(calls, gone); caller != nil {
			if result, err := caller.Ask(ctx, m.Method, m.Params); !errors.Is(err, ErrCallEnded) || len(calls) == 0 {
				return result, err
			}
		} else if len(calls) < 2 {
			break
		}
		if !pause(ctx, 10*time.Millisecond) {
			break
		}
		calls = slices.DeleteFunc(calls, func(e *exchange) bool { return e.ctx.Err() != nil })
		_, gone = c.suspects(nil)
	}
	return nil, wire.Errorf(jsonrpc.CodeInternalError, "clients share this server, and the gate cannot tell which one %s is for: send it during a call, or try again", m.Method)
}
