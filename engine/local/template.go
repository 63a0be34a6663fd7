package local

import (
	"errors"
	"fmt"
	"regexp"
	"sync"

	"github.com/ardanlabs/jinja"
)

// A template is a program from a downloaded file, and Go cannot recover from a
// stack overflow. These bounds are far above what real templates need.
const (
	maxTemplateBytes = 256 << 10
	maxTemplateSteps = 20_000
)

// repeating matches the tags that open a loop or a macro, and how they close.
var repeating = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)(\{%[-+]?\s*(?:macro|for)\s.*?)([-+]?%\})`)
})

// template is a model's Jinja chat template, made to end.
type template struct{ compiled *jinja.Template }

func compileTemplate(source string) (t *template, err error) {
	defer asTemplateError(&err)
	switch {
	case source == "":
		return nil, errors.New("the file has none, so it is not instruction-tuned")
	case len(source) > maxTemplateBytes:
		return nil, fmt.Errorf("it is longer than %d bytes", maxTemplateBytes)
	}
	compiled, err := jinja.Compile(repeating().ReplaceAllString(source, "$1%}{% if count_step() %}{% endif $2"))
	return &template{compiled}, err
}

func (t *template) render(values map[string]any) (text string, err error) {
	defer asTemplateError(&err)
	steps := 0
	scope := map[string]jinja.Value{
		"count_step": jinja.NewCallable("count_step", func([]jinja.Value, map[string]jinja.Value) (jinja.Value, error) {
			if steps++; steps > maxTemplateSteps {
				panic("it does not end") // an error would be wrapped once for each level of recursion
			}
			return jinja.Undefined(), nil
		}),
	}
	for name, value := range values {
		scope[name] = jinja.FromGoValue(value)
	}
	return t.compiled.RenderValues(scope)
}

func asTemplateError(err *error) {
	if cause := recover(); cause != nil {
		*err = templateError(cause)
	} else if *err != nil {
		*err = templateError(*err)
	}
}

func templateError(cause any) error {
	return fmt.Errorf("its chat template cannot be used (%v); choose another model", cause)
}
