//go:build external

package test

import (
	"strconv"
	"testing"
)

func TestProviderJavaScriptModule(t *testing.T) {
	module := providerWrite(t, t.TempDir(), "my-provider.js", `export function createCustomLLMProvider(cfg) {
		console.log('pondering', cfg.apiKey);
		return {isConfigured: () => true, chat: async () => `+strconv.Quote(providerReply)+`};
	}`)
	providerRewrite(t, providerCommand(t, "PROVIDER=custom", "CUSTOM_PROVIDER_MODULE="+module, "LLM_API_KEY="+providerKey)).wantReply(t)
}
