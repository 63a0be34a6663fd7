package mcpserver

import (
	"context"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// progressEvery keeps clients with an idle timeout from dropping a call.
const progressEvery = 10 * time.Second

const (
	modelWorks  = "Rewriting the prompt"
	personReads = "Waiting for your choice"
)

// call is one tools/call request.
type call struct {
	req      *mcp.CallToolRequest
	progress float64
}

// owner tells apart the clients that have a session: those on HTTP under the
// older protocols. For all others it is empty.
func (c *call) owner() string { return c.req.Session.ID() }

// usesRoundTrips goes by the request itself, as the SDK does. The session only
// knows the version that its client asked for, not the one that it got.
func (c *call) usesRoundTrips() bool {
	version, _ := c.req.Params.Meta[mcp.MetaKeyProtocolVersion].(string)
	return version >= roundTripProtocol
}

// showsForms counts a declaration that names no mode as forms, as MCP does.
func showsForms(declared *mcp.ClientCapabilities) bool {
	if declared == nil || declared.Elicitation == nil {
		return false
	}
	return declared.Elicitation.Form != nil || declared.Elicitation.URL == nil
}

type capabilities struct {
	Elicitation           bool   `json:"elicitation_supported"`
	StructuredElicitation bool   `json:"structured_elicitation_supported"`
	Transport             string `json:"transport"`
	IntegrationMode       string `json:"integration_mode"`
	Enforceable           bool   `json:"mandatory_gating_enforceable"`
}

// capabilities reports an enforceable gate only behind a hook: the tools
// themselves are called by the agent.
func (c *call) capabilities(transport string, gated bool) capabilities {
	mode := "standard"
	if gated {
		mode = "hook"
	}
	declared := c.req.ClientCapabilities()
	forms := showsForms(declared)
	return capabilities{
		Elicitation:           forms,
		StructuredElicitation: forms && declared.Elicitation.Form != nil,
		Transport:             transport,
		IntegrationMode:       mode,
		Enforceable:           gated,
	}
}

// report sends progress, if the client asked for it, until stop is called. One
// report of a call runs at a time.
func (c *call) report(ctx context.Context, message string) (stop func()) {
	token := c.req.Params.GetProgressToken()
	if token == nil {
		return func() {}
	}
	notify := func() {
		c.progress++
		// A client that has gone shows in the call's own result.
		_ = c.req.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: c.progress, Message: message})
	}
	notify()
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for ticks := time.Tick(progressEvery); ; notify() {
			select {
			case <-ticks:
			case <-stopping:
				return
			}
		}
	}()
	return func() {
		close(stopping)
		<-stopped
	}
}
