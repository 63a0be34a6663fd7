package toolgate

import (
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

type action string

const (
	allow   action = "allow"
	approve action = "approve"
	deny    action = "deny"
)

// verdict is a decision and the rule that made it.
type verdict struct {
	action action
	rule   string
	// hint tells the caller how to do better. It may quote the caller's arguments.
	hint string
}

// decide applies the declared rules; the first that matches decides.
func (c *Config) decide(op Operation, tool hints) verdict {
	p := c.Policy
	byName := c.decideByName(op.Kind, op.Server, op.Target)
	if byName.action == deny && byName.rule != ruleNotAllowed {
		return byName
	}
	destructive := op.Kind == KindCall && tool.isDestructive(p)
	if destructive && p.DenyDestructive {
		return verdict{action: deny, rule: "policy.denyDestructive"}
	}
	if byName.action == deny {
		return byName
	}
	byArguments := p.checkArguments(op)
	switch {
	case byArguments.action != allow:
		return byArguments
	case byName.action == allow && destructive && p.ApproveDestructive:
		return verdict{action: approve, rule: "policy.approveDestructive"}
	}
	return byName
}

const ruleNotAllowed = "policy.allow (nothing in it matches)"

// decideByName applies the rules that also govern lists.
func (c *Config) decideByName(kind Kind, server, target string) verdict {
	if _, ok := c.Upstream(server); !ok {
		return verdict{action: deny, rule: "upstreams (no such name)"}
	}
	ids, escapes := spellings(kind, server, target)
	// No * matches a line break, so such a name would slip past "server.*".
	if strings.ContainsAny(target, lineBreaks) {
		return verdict{action: deny, rule: "a line break in the name"}
	}
	p := c.Policy
	if i := firstMatch(p.Deny, ids...); i >= 0 {
		return verdict{action: deny, rule: ruleName("deny", i, p.Deny)}
	}
	if kind.fromUpstream() {
		return c.Interactions.decide(kind)
	}
	allowed := verdict{action: allow, rule: "default"}
	if p.Allow != nil {
		i := c.allowing(server, ids[0])
		if i < 0 || escapes && slices.ContainsFunc(ids, func(id string) bool { return c.allowing(server, id) < 0 }) {
			return verdict{action: deny, rule: ruleNotAllowed}
		}
		allowed.rule = ruleName("allow", i, p.Allow)
	}
	if i := firstMatch(p.Approve, ids...); i >= 0 {
		return verdict{action: approve, rule: ruleName("approve", i, p.Approve)}
	}
	return allowed
}

// allowing finds the entry of the allow list that admits id. "files.*" is meant
// for an upstream "files", if there is one, and not also for "files.admin".
func (c *Config) allowing(server, id string) int {
	return slices.IndexFunc(c.Policy.Allow, func(pattern string) bool {
		owner := c.owner(pattern)
		return (owner == "" || owner == server) && matchGlob(pattern, id)
	})
}

// owner is the longest upstream name that id starts with, or "".
func (c *Config) owner(id string) (name string) {
	for _, u := range c.Upstreams {
		if rest, ok := strings.CutPrefix(id, u.Name); ok && strings.HasPrefix(rest, ".") && len(u.Name) > len(name) {
			name = u.Name
		}
	}
	return name
}

func (i Interactions) decide(kind Kind) verdict {
	setting := map[Kind]string{KindSampling: i.Sampling, KindElicitation: i.Elicitation, KindRoots: i.Roots}[kind]
	if setting == "forward" {
		setting = string(allow)
	}
	return verdict{action: action(setting), rule: "interactions." + string(kind)}
}

var percentEscape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%[[:xdigit:]]{2}`) })

// spellings returns the id as given and, for a URI, as the upstream may read it:
// with escapes decoded, and with "." and ".." resolved. escapes reports a "..".
func spellings(kind Kind, server, target string) (ids []string, escapes bool) {
	ids = []string{server + "." + target}
	if kind != KindRead && kind != KindSubscribe {
		return ids, false
	}
	// URL parsers drop tabs and outer spaces, and take a backslash for a slash.
	plain := percentEscape().ReplaceAllStringFunc(target, func(escape string) string {
		b, _ := url.PathUnescape(escape)
		return b
	})
	plain = strings.NewReplacer("\t", "", `\`, "/").Replace(strings.TrimSpace(plain))
	plain = strings.Map(func(r rune) rune {
		if strings.ContainsRune(lineBreaks, r) {
			return ' '
		}
		return r
	}, plain)
	ids = append(ids, server+"."+plain)
	origin, rest := "", plain
	if scheme, after, ok := strings.Cut(plain, "://"); ok {
		host, _, _ := strings.Cut(after, "/")
		origin, rest = strings.ToLower(scheme)+"://"+strings.ToLower(host), after[len(host):]
	} else if scheme, after, ok := strings.Cut(plain, ":/"); ok {
		origin, rest = strings.ToLower(scheme)+"://", "/"+after
	}
	if origin == "file://localhost" {
		origin = "file://"
	}
	// Whether or not ? and # end the path for this upstream, what precedes them is a path.
	if i := strings.IndexAny(rest, "?#"); i > 0 {
		ids = append(ids, server+"."+origin+path.Clean(rest[:i]))
	}
	segments := strings.FieldsFunc(rest, func(r rune) bool { return r == '/' || r == '?' || r == '#' })
	if rest != "" {
		rest = path.Clean(rest)
	}
	return append(ids, server+"."+origin+rest), slices.Contains(segments, "..")
}

func ruleName(list string, i int, patterns []string) string {
	return fmt.Sprintf("policy.%s[%d] (%s)", list, i, patterns[i])
}
