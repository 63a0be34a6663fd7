package toolgate

import (
	"context"
	"fmt"
)

// judge applies the state in force. It returns what must be waited for, if anything.
func (p *passage) judge(ctx context.Context) (wait func(context.Context) error, err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	p.state = p.gate.state.Load()
	t := p.tool()
	if p.verdict = p.state.config.decide(p.op, t.hints); p.verdict.action != deny {
		p.consultCommand(ctx)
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
	return err != nil || pins[p.op.Target] != nil
}

// tool is never nil: what is not a listed tool has no definition and no hints.
func (p *passage) tool() *tool {
	if t := p.state.tools[p.op.Server][p.op.Target]; t != nil && p.op.Kind == KindCall {
		return t
	}
	return &tool{}
}

// consultCommand lets the policy command make the verdict stricter.
func (p *passage) consultCommand(ctx context.Context) {
	config := p.state.config
	if config.Policy.Command == nil {
		return
	}
	if p.commandState == nil || p.commandState.config != config || p.commandState.tools[p.op.Server][p.op.Target] != p.state.tools[p.op.Server][p.op.Target] {
		answer, err := p.gate.ask(ctx, config, config.Policy.Command, p.describe())
		p.commandState, p.commandVerdict = p.state, verdict{action: action(answer), rule: "policy.command"}
		if a := action(answer); err == nil && a != allow && a != approve && a != deny {
			err = fmt.Errorf("printed %.40q; valid answers are allow, deny and approve", answer)
		}
		if err != nil {
			p.commandVerdict = p.commandFailed(ctx, "policy.command", err)
		}
	}
	if p.commandVerdict.action == deny || p.verdict.action == allow {
		p.verdict = p.commandVerdict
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
