package doctor

import "github.com/prompt-gate/prompt-gate/internal/install"

func checkProxy(install.Target) []Finding { return nil }
