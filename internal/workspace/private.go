package workspace

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/prompt-gate/prompt-gate/internal/workspace/symbol"
)

// isOffLimits reports whether an entry must be neither read nor named.
func isOffLimits(entry string, isFolder bool) bool {
	if !utf8.ValidString(entry) || strings.ContainsFunc(entry, isUnsafeInText) {
		return true
	}
	entry = strings.ToLower(entry)
	if isFolder {
		return isSecretFolder(entry) || isToolFolder(entry)
	}
	return entry == ".git" || isSecretFile(entry)
}

// isUnsafeInText covers what would hide or reorder text, or end a code span.
func isUnsafeInText(r rune) bool { return r == '`' || !unicode.IsGraphic(r) }

func isToolFolder(lower string) bool {
	switch lower {
	case ".git", ".hg", ".svn", ".jj", "node_modules", "__pycache__", ".venv", "site-packages", ".tox", ".terraform":
		return true
	}
	return false
}

func isSecretFolder(lower string) bool {
	switch lower {
	case ".ssh", ".gnupg", ".aws", ".azure", ".kube", ".gcloud", ".password-store", "secrets", ".secrets", ".credentials":
		return true
	}
	return strings.HasPrefix(lower, ".env")
}

func isSecretFile(lower string) bool {
	// Every part counts, so that "server.key.bak" and "prod.env.old" are covered.
	stem, extensions, _ := strings.Cut(strings.TrimPrefix(lower, "."), ".")
	switch stem {
	case "secret", "secrets", "credential", "credentials", "netrc", "_netrc", "npmrc", "yarnrc", "pypirc", "pgpass",
		"htpasswd", "dockercfg", "s3cfg", "boto", "kubeconfig", "wp-config", "local_settings":
		return true
	}
	if strings.HasPrefix(lower, ".env") {
		return true
	}
	if symbol.IsSource(lower) {
		return false
	}
	for extension := range strings.SplitSeq(strings.TrimSuffix(extensions, "~"), ".") {
		switch extension {
		case "env", "pem", "key", "p8", "p12", "pfx", "ppk", "jks", "keystore", "keytab", "kdbx", "gpg", "pgp", "asc",
			"age", "ovpn", "tfvars", "tfstate", "token", "kubeconfig":
			return true
		}
	}
	for _, part := range []string{
		"secret", "credential", "password", "passwd", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "apikey", "api_key", "api-key",
		"privatekey", "private_key", "private-key", "serviceaccount", "service_account", "service-account", "adminsdk", "_history",
	} {
		if strings.Contains(lower, part) && (part != "_history" || lower[0] == '.') {
			return true
		}
	}
	return strings.HasSuffix(stem, "token") || lower == "auth.json" || lower == ".dev.vars"
}
