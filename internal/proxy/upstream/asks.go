package upstream

import (
	"context"
	"encoding/json"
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
			if caller := c.awaitAddressee(ctx, suspects, gone); caller != nil {
				result, err = caller.Ask(ctx, m.Method, m.Params)
			} else {
				err = wire.Errorf(jsonrpc.CodeInternalError, "clients share this server, and the gate cannot tell which one %s is for: send it during a call, or try again", m.Method)
			}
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

// awaitAddressee rules out each call that gets its answer meanwhile, since the
// call that asked is waiting.
func (c *conn) awaitAddressee(ctx context.Context, calls []*exchange, gone []any) Caller {
	for deadline := time.Now().Add(sortingOut); ; time.Sleep(10 * time.Millisecond) {
		caller := c.choose(calls, gone)
		if caller != nil || len(calls) < 2 || ctx.Err() != nil || time.Now().After(deadline) {
			return caller
		}
		calls = slices.DeleteFunc(calls, func(e *exchange) bool { return e.ctx.Err() != nil })
		_, gone = c.suspects(nil)
	}
}
