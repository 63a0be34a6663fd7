package mcpserver

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/net/netutil"
)

const (
	endpoint = "/mcp"
	// maxBody fits every input at its limit, with each character escaped.
	maxBody        = 2 << 20
	maxConnections = 1024
	// sessionIdle is long because few clients recover from an ended session.
	sessionIdle = 24 * time.Hour
)

// Listener is an address that is safe to serve on, with its token.
type Listener struct {
	socket net.Listener
	access access
}

// Listen opens host:port; port 0 takes a free one. A token, if there is one, is
// demanded of every request, and any host but loopback needs one.
func Listen(host string, port int, token string) (*Listener, error) {
	loopback := isLoopback(host)
	if !loopback && token == "" {
		return nil, fmt.Errorf("%w: set PROMPT_GATE_HTTP_TOKEN to a long random secret, or listen on 127.0.0.1 in place of %q", ErrTokenNeeded, host)
	}
	socket, err := net.Listen("tcp", net.JoinHostPort(host, strconv.Itoa(port)))
	if err != nil {
		return nil, fmt.Errorf("%w: choose another address with --host or --port", err)
	}
	return &Listener{socket: netutil.LimitListener(socket, maxConnections), access: access{loopback: loopback, token: token}}, nil
}

// ErrTokenNeeded means that other machines could reach an unguarded server.
var ErrTokenNeeded = errors.New("an address other than loopback needs a token")

// URL is where clients connect.
func (l *Listener) URL() string { return "http://" + l.socket.Addr().String() + endpoint }

// Serve serves Streamable HTTP until ctx ends, which is not an error, and closes l.
func (s *Server) Serve(ctx context.Context, l *Listener) error {
	server := &http.Server{
		Handler:           l.access.guard(s.httpHandler(ctx)),
		ReadHeaderTimeout: 30 * time.Second,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(s.opts.Logger.Handler(), slog.LevelWarn),
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(l.socket); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// httpHandler joins two of the SDK's handlers: the older protocols need
// sessions for their dialogs, and round trips are served only without any.
func (s *Server) httpHandler(serving context.Context) http.Handler {
	streamable := func(server *mcp.Server, opts mcp.StreamableHTTPOptions) http.Handler {
		opts.MaxRequestBodyBytes = maxBody
		// access.guard checks Host, and also knows about tokens.
		opts.DisableLocalhostProtection = true
		return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &opts)
	}
	sessionless := streamable(s.protocolServer(serving, "http"), mcp.StreamableHTTPOptions{Stateless: true, PropagateRequestCancellation: true})
	sessionServer := s.protocolServer(serving, "http")
	withSessions := limitSessions(sessionServer, streamable(sessionServer, mcp.StreamableHTTPOptions{SessionTimeout: sessionIdle}))

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path != endpoint && r.URL.Path != endpoint+"/":
			http.Error(w, "not found: MCP is served at "+endpoint, http.StatusNotFound)
		case r.Header.Get("Mcp-Protocol-Version") >= roundTripProtocol && r.Header.Get(sessionHeader) == "":
			sessionless.ServeHTTP(w, r)
		default:
			withSessions.ServeHTTP(w, r)
		}
	})
}
