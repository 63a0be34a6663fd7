package hookgate

import (
	"github.com/prompt-gate/prompt-gate/engine/custom"
	"github.com/prompt-gate/prompt-gate/internal/config"
	"github.com/prompt-gate/prompt-gate/models"
)

// FindModel reports a model that is known to be missing, without loading or contacting one.
func FindModel(s config.Settings) error {
	switch {
	case s.Provider == config.Embedded && !s.Fallback:
		_, err := models.Open(s.ModelsDir).Resolve(s.Model)
		return err
	case s.Provider == config.Custom:
		provider, err := custom.New(custom.Options{Program: s.CustomProvider})
		if err != nil {
			return err
		}
		return provider.Check()
	}
	return nil
}
