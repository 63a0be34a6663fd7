package mcpserver

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// lastAnswers is how long open requests may still take once the input has ended.
const lastAnswers = time.Second

// ServeStdio serves one client, until in ends or ctx does. Neither is an error.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	server := s.protocolServer(ctx, "stdio")
	server.AddReceivingMiddleware(preferOlderProtocols)
	output := &sharedOutput{out: out}
	input := io.NopCloser(&messageLines{in: bufio.NewReader(in), out: output})
	err := server.Run(ctx, drainingTransport{&mcp.IOTransport{Reader: input, Writer: output}})
	if errors.Is(err, ctx.Err()) || errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// preferOlderProtocols turns down the first offer of round trips from a client
// with dialogs, because clients allow only about nine of those in a call. Such
// a client then falls back. One that offers again, or just sends its requests,
// is served under the newer protocol.
func preferOlderProtocols(next mcp.MethodHandler) mcp.MethodHandler {
	var declined atomic.Bool
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		discover, ok := req.(*mcp.ServerRequest[*mcp.DiscoverParams])
		if !ok || !showsForms(discover.ClientCapabilities()) || declined.Swap(true) {
			return next(ctx, method, req)
		}
		older := slices.DeleteFunc(mcp.SupportedProtocolVersions(), func(version string) bool { return version >= roundTripProtocol })
		data, err := json.Marshal(mcp.UnsupportedProtocolVersionData{Supported: older, Requested: discover.ProtocolVersion()})
		if err != nil {
			return nil, err
		}
		return nil, &jsonrpc.Error{Code: mcp.CodeUnsupportedProtocolVersion, Message: "on stdio, dialogs prefer an older protocol version: initialize with one, or use HTTP", Data: data}
	}
}

// drainingTransport lets `echo REQUEST | prompt-gate serve` print its answer:
// the SDK drops every open request as soon as it reads the end of the input.
type drainingTransport struct{ mcp.Transport }

func (t drainingTransport) Connect(ctx context.Context) (mcp.Connection, error) {
	conn, err := t.Transport.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return &drainingConn{Connection: conn, open: map[jsonrpc.ID]bool{}, answered: make(chan struct{}, 1)}, nil
}

type drainingConn struct {
	mcp.Connection
	mu       sync.Mutex
	open     map[jsonrpc.ID]bool
	answered chan struct{}
}

func (c *drainingConn) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(ctx)
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		c.mu.Lock()
		c.open[request.ID] = true
		c.mu.Unlock()
	}
	if err != nil {
		c.drain()
	}
	return message, err
}

func (c *drainingConn) Write(ctx context.Context, message jsonrpc.Message) error {
	err := c.Connection.Write(ctx, message)
	if response, ok := message.(*jsonrpc.Response); ok {
		c.mu.Lock()
		delete(c.open, response.ID)
		c.mu.Unlock()
		select {
		case c.answered <- struct{}{}:
		default:
		}
	}
	return err
}

func (c *drainingConn) drain() {
	for deadline := time.After(lastAnswers); ; {
		c.mu.Lock()
		open := len(c.open)
		c.mu.Unlock()
		if open == 0 {
			return
		}
		select {
		case <-c.answered:
		case <-deadline:
			return
		}
	}
}
