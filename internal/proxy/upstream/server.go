package upstream

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"github.com/prompt-gate/prompt-gate/internal/proxy/wire"
)

// The pauses before reconnecting double from the first to the last.
const (
	firstRetry = 500 * time.Millisecond
	lastRetry  = 30 * time.Second
)

var errClosed = errors.New("the gate has disconnected from it")

// Server is an upstream, connected or not. It reconnects until it is closed.
type Server struct {
	opts  Options
	ctx   context.Context
	stop  context.CancelCauseFunc
	ended chan struct{}
	// wanted cuts short the pause before reconnecting.
	wanted chan struct{}

	mu sync.Mutex
	// changed is closed and replaced whenever the fields below change.
	changed chan struct{}
	conn    *conn
	hello   hello
	// failures counts failed attempts to connect, and failure is the last.
	failures int
	failure  error
	lists    [Kinds]list
	watches  map[string]*watch
	logLevel string
}

// Start connects in the background.
func Start(opts Options) *Server {
	s := &Server{opts: opts, ended: make(chan struct{}), wanted: make(chan struct{}, 1), changed: make(chan struct{}), watches: map[string]*watch{}}
	s.ctx, s.stop = context.WithCancelCause(context.Background())
	for kind := range Kinds {
		s.lists[kind] = list{staleSince: time.Now(), refetch: make(chan struct{}, 1)}
	}
	go s.supervise()
	return s
}

// Close fails open calls, and returns once the server's program has ended.
func (s *Server) Close() {
	s.stop(errClosed)
	<-s.ended
}

func (s *Server) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	close(s.changed)
	s.changed = make(chan struct{})
}

// await returns once done, which runs under the lock, is true.
func (s *Server) await(ctx context.Context, done func() bool) error {
	for {
		s.mu.Lock()
		finished, changed := done(), s.changed
		s.mu.Unlock()
		if finished {
			return nil
		}
		select {
		case <-changed:
		case <-s.ctx.Done():
			return errClosed
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (s *Server) supervise() {
	defer close(s.ended)
	for wait := firstRetry; ; wait = min(2*wait, lastRetry) {
		began := time.Now()
		c, err := s.connect()
		if err == nil {
			err = s.serve(c)
			if time.Since(began) > lastRetry {
				wait = firstRetry
			}
		}
		if s.ctx.Err() != nil {
			return
		}
		s.opts.Logger.Warn("not connected; trying again", "in", wait, "cause", s.opts.Redact(err.Error()))
		if c == nil {
			s.update(func() {
				s.failures, s.failure = s.failures+1, err
				select {
				case <-s.wanted: // this attempt has answered those who wanted one
				default:
				}
			})
		}
		select {
		case <-s.ctx.Done():
		case <-s.wanted:
		case <-time.After(wait):
		}
		if !pause(s.ctx, firstRetry-time.Since(began)) {
			return
		}
	}
}

func (s *Server) connect() (*conn, error) {
	onStdio := s.opts.Address.URL == ""
	legacyFirst := s.opts.PreferLegacy && onStdio
	c, err := s.attempt(legacyFirst)
	// Some legacy programs exit when their first message is not the handshake.
	if errors.As(err, new(exitError)) && !legacyFirst && s.ctx.Err() == nil {
		return s.attempt(true)
	}
	return c, err
}

func (s *Server) attempt(legacyFirst bool) (*conn, error) {
	c := &conn{server: s, open: map[string]*exchange{}, asks: map[string]context.CancelFunc{}, abandoned: map[any]time.Time{}}
	c.ctx, c.fail = context.WithCancelCause(s.ctx)
	if s.opts.Address.URL != "" {
		dialHTTP(c, s.opts.Address)
	} else if err := dialStdio(c, s.opts.Address); err != nil {
		c.fail(err)
		return nil, err
	}
	if err := c.handshake(legacyFirst); err != nil {
		c.fail(err)
		c.transport.close()
		return nil, err
	}
	return c, nil
}

// serve returns why the connection ended.
func (s *Server) serve(c *conn) error {
	s.opts.Logger.Debug("connected", "protocol", c.greeting().version)
	s.invalidate(Tools, Prompts, Resources, Templates)
	var workers sync.WaitGroup
	s.update(func() {
		s.conn, s.hello, s.failure = c, c.greeting(), nil
		for _, w := range s.watches {
			go func() { _ = s.subscribe(c, w) }()
		}
	})
	workers.Go(func() { s.applyLogLevel(c.ctx, c) })
	workers.Go(func() {
		s.listenForChanges(c)
		for kind := range Kinds {
			workers.Go(func() { s.keepList(c, kind) })
		}
	})
	<-c.ctx.Done()
	s.update(func() { s.conn = nil })
	c.transport.close()
	workers.Wait()
	return context.Cause(c.ctx)
}

// connection waits for the outcome of an attempt to connect, if need be.
func (s *Server) connection(ctx context.Context) (c *conn, err error) {
	seen := -1
	waitErr := s.await(ctx, func() bool {
		if s.conn != nil && s.conn.ctx.Err() == nil {
			c = s.conn
			return true
		}
		if seen < 0 {
			seen = s.failures
			signal(s.wanted)
		}
		if s.failures > seen {
			err = s.failure
		}
		return err != nil
	})
	if waitErr != nil {
		return nil, waitErr
	}
	return c, err
}

// Call sends req once. An error that the server itself answered is a
// *jsonrpc.Error. When ctx ends the server is told to stop.
func (s *Server) Call(ctx context.Context, req Request) (json.RawMessage, error) {
	c, err := s.connection(ctx)
	if err != nil {
		return nil, err
	}
	if req.LogLevel != "" {
		s.lowerLogLevel(req.LogLevel)
		s.applyLogLevel(ctx, c)
	}
	return c.call(ctx, req)
}

// Notify sends a notification of the legacy protocol, if the server speaks that.
func (s *Server) Notify(m wire.Message) {
	if c := s.current(); c != nil && !c.greeting().modern() {
		go func() { _ = c.transport.post(m) }()
	}
}

func (s *Server) current() *conn {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.conn
}

func (s *Server) greeting() hello {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.hello
}

// AwaitGreeting waits until the first attempt to connect has ended, or ctx has.
func (s *Server) AwaitGreeting(ctx context.Context) {
	_ = s.await(ctx, func() bool { return s.hello.version != "" || s.failures > 0 })
}

// Modern reports whether the server spoke the modern protocol when last connected.
func (s *Server) Modern() bool { return s.greeting().modern() }

// Offers reports whether the server had a capability when last connected.
func (s *Server) Offers(capability string) bool { return s.greeting().capabilities.Has(capability) }

// Instructions is what the server wants a model to know.
func (s *Server) Instructions() string { return s.greeting().instructions }

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// pause reports whether ctx outlasted it.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err() == nil
}
