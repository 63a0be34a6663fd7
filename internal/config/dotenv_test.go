package config

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestEnvFileAsPeopleWriteIt(t *testing.T) {
	const key = prefix + "LLM_API_KEY"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(key + "=k\r\n")
	for content, want := range map[string]string{
		key + "=k":                                 "k",
		"\ufeff" + key + "=k\r\n":                  "k",
		utf16:                                      "k",
		"A=1\r" + key + "=k\r":                     "k",
		"\n\t export  " + key + " = k  # why\n":    "k",
		strings.ToLower(key) + "=k":                "k",
		"# " + key + "=old\n" + key + "=k":         "k",
		key + "=\n" + key + "=k\n" + key + "='k'":  "k",
		key + `="a#b" # say "why"`:                 "a#b",
		key + `="{"stop":"#"}"`:                    `{"stop":"#"}`,
		key + `=$HOME${A}\n=`:                      `$HOME${A}\n=`,
		key + `="$(id)"`:                           "$(id)",
		"# caf\xe9\nA=caf\xe9\n" + key + "=k":      "k",
		"[s]\nif x; then\nA=\"open\n" + key + "=k": "k",
	} {
		newUser(t)
		write(t, "named", content)
		setenv(t, "ENV_FILE=named")
		if s, warned := load(t); s.APIKey != want || warned != "" {
			t.Errorf("%q: got %q, %q", content, s.APIKey, warned)
		}
	}
}

func TestDoubtfulLinesAreNamed(t *testing.T) {
	newUser(t)
	for second, says := range map[string]string{
		"LANGUAGE=French": ".env:1 set it already",
		"THREADS: 2":      "write it as PROMPT_GATE_THREADS=value",
		"THREADS 2":       "write it as PROMPT_GATE_THREADS=value",
		"ENV_FILE=other":  "only in the environment",
	} {
		write(t, ".env", prefix+"LANGUAGE=German\n"+prefix+second)
		if s, warned := load(t); s.Language != "German" || !strings.Contains(warned, ".env:2") || !strings.Contains(warned, says) {
			t.Errorf("%q: got %q, %q", second, s.Language, warned)
		}
	}
	write(t, ".env", prefix+"LLM_API_KEY='hunter2\n'")
	wantError(t, "PROMPT_GATE_LLM_API_KEY", ".env:1", "one line")
	write(t, ".env", prefix+"LANGUAGE=fran\xe7ais")
	wantError(t, "PROMPT_GATE_LANGUAGE", "UTF-8")
}

func TestAForeignDotEnvDoesNotStopUs(t *testing.T) {
	for name, create := range map[string]func() error{
		"directory": func() error { return os.Mkdir(".env", 0o700) },
		"pipe":      func() error { return syscall.Mkfifo(".env", 0o600) },
		"device":    func() error { return os.Symlink("/dev/zero", ".env") },
		"encrypted": func() error { return os.WriteFile(".env", []byte("\x00GITCRYPT\x00\xff"), 0o600) },
		"huge":      func() error { return os.WriteFile(".env", []byte(strings.Repeat("A=1\n", maxFileBytes)), 0o600) },
		"many keys": func() error { return os.WriteFile(".env", []byte(strings.Repeat(prefix+"X=1\n", 50_000)), 0o600) },
	} {
		newUser(t)
		if err := create(); err != nil {
			t.Fatal(err)
		}
		if s, warned := load(t); s.Provider != Embedded || strings.Count(warned, "\n") > maxWarnings {
			t.Errorf("%s: got %+v, %.200q", name, s, warned)
		}
	}
}
