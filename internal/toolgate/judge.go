package toolgate

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
)

// judge applies the state in force. It returns what must be waited for, if anything.
func (p *passage) judge(ctx context.Context) (wait func(context.Context) error, err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	p.state = p.gate.state.Load()
	t := p.tool()
	if p.verdict = p.state.config.decide(p.op, t.hints); p.verdict.action != deny && p.state.config.Policy.Command != nil {
		p.consultCommand(ctx, t)
	}
	// Completion follows keystrokes, so nobody could approve each request.
	if p.verdict.action == deny || p.verdict.action == approve && p.op.Kind == KindComplete {
		return nil, p.refuse(p.verdict)
	}
	switch {
	case t.fault != nil:
		return nil, p.refuse(verdict{rule: "pinTools", hint: t.fault.Error()})
	case t.pinned != nil:
		return p.acceptChange, nil
	case t.definition == nil && p.op.Kind == KindCall && p.state.config.PinTools && p.wasWithdrawn():
		return nil, p.refuse(verdict{rule: "pinTools", hint: "the upstream no longer lists this tool"})
	case p.verdict.action == approve && !p.isApproved():
		return p.seekApproval, nil
	}
	return nil, nil
}

// wasWithdrawn reports that the tool was pinned once and is missing from the
// latest list, so that nothing shows whether it has changed.
func (p *passage) wasWithdrawn() bool {
	if p.state.tools[p.op.Server] == nil {
		return false
	}
	pins, err := p.gate.store.pins(p.op.Server)
	return err != nil || pins.Tools[p.op.Target] != nil
}

// tool is never nil: what is not a listed tool has no definition and no hints.
func (p *passage) tool() *tool {
	if t := p.state.tools[p.op.Server][p.op.Target]; t != nil && p.op.Kind == KindCall {
		return t
	}
	return &tool{}
}

// consultation is the policy command's answer, which holds while the policy and the tool stay the same.
type consultation struct {
	config  *Config
	tool    json.RawMessage
	verdict verdict
}

// consultCommand lets the policy command make the verdict stricter.
func (p *passage) consultCommand(ctx context.Context, t *tool) {
	config := p.state.config
	if p.consulted.config != config || !bytes.Equal(p.consulted.tool, t.definition) {
		answer, err := p.gate.ask(ctx, config, config.Policy.Command, p.describe())
		p.consulted = consultation{config, t.definition, verdict{action: action(answer), rule: "policy.command"}}
		if a := action(answer); err == nil && a != allow && a != approve && a != deny {
			err = fmt.Errorf("printed %.40q; valid answers are allow, deny and approve", answer)
		}
		if err != nil {
			p.consulted.verdict = p.commandFailed(ctx, "policy.command", err)
		}
		// Running the command was a wait too.
		p.verdict = config.decide(p.op, t.hints)
	}
	if p.consulted.verdict.action == deny || p.verdict.action == allow {
		p.verdict = p.consulted.verdict
	}
}

// commandFailed gives the details to the log, and the caller only the key.
func (p *passage) commandFailed(ctx context.Context, key string, err error) verdict {
	if ctx.Err() == nil {
		p.gate.log.Error(key+" failed, so the call is denied", "error", p.state.config.forLog(err.Error()))
	}
	return verdict{deny, key, key + " failed"}
}

func (p *passage) refuse(v verdict) error {
	p.verdict = v
	return p.denial("", v.hint)
}

func (p *passage) denial(suffix, reason string) error {
	message := fmt.Sprintf("denied: %s %s%s", p.op.Kind, p.op.ID(), suffix)
	if reason != "" {
		message += " (" + reason + ")"
	}
	return &Error{Code: CodeDenied, Message: message}
}
