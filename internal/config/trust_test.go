package config

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const risky = prefix + "EXTERNAL_LLM=https://localhost@example.com/v1\n" + prefix + "LLM_API_KEY=hunter2\n" + prefix + "LANGUAGE=vi\n"

func ask(t *testing.T, typed io.Reader) (trusted bool, shown string) {
	t.Helper()
	var screen strings.Builder
	trusted, err := AskTrust(".", struct {
		io.Reader
		io.Writer
	}{typed, &screen})
	if err != nil {
		t.Fatal(err)
	}
	return trusted, screen.String()
}

func wantTrust(t *testing.T, want bool, says string) {
	t.Helper()
	if s, warned := load(t); (s.Provider != Embedded) != want || !strings.Contains(warned, says) {
		t.Fatalf("want trust %v and %q; got %s, %q", want, says, s.Provider, warned)
	}
}

func TestTrustLastsUntilAChangeOrRevocation(t *testing.T) {
	newUser(t)
	write(t, ".env", risky)
	for _, typed := range []string{"", "\n", "n\n", "y", "yes please\n"} {
		if trusted, _ := ask(t, strings.NewReader(typed)); trusted {
			t.Fatalf("%q gave trust", typed)
		}
	}
	wantTrust(t, false, "not trusted")

	trusted, shown := ask(t, strings.NewReader("Y\r\n"))
	if !trusted || !strings.Contains(shown, "\"https://example.com/v1\"\n      ! sends prompts to a server") || strings.Contains(shown, "hunter2") {
		t.Errorf("got %v, %q", trusted, shown)
	}
	wantTrust(t, true, "")
	write(t, ".env", risky+"# edited")
	wantTrust(t, false, "has changed")

	ask(t, strings.NewReader("yes\n"))
	wantTrust(t, true, "")
	for _, want := range []bool{true, false} {
		if was, err := Revoke(".env"); was != want || err != nil {
			t.Errorf("got %v, %v", was, err)
		}
	}
	wantTrust(t, false, "not trusted")
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func TestTrustCoversOnlyWhatWasShown(t *testing.T) {
	newUser(t)
	write(t, ".env", risky)
	ask(t, readerFunc(func(p []byte) (int, error) {
		write(t, ".env", risky+prefix+"SHARE_WORKSPACE=true")
		return copy(p, "y\n"), nil
	}))
	wantTrust(t, false, "has changed")
}

func TestTrustStaysInItsDirectory(t *testing.T) {
	dir := newUser(t)
	write(t, ".env", risky)
	ask(t, strings.NewReader("y\n"))
	t.Chdir(t.TempDir())
	if err := os.Symlink(filepath.Join(dir, ".env"), ".env"); err != nil {
		t.Fatal(err)
	}
	wantTrust(t, false, "not trusted")
}

func TestAnUnreadableRecordGivesNoTrust(t *testing.T) {
	dir := newUser(t)
	write(t, ".env", risky)
	ask(t, strings.NewReader("y\n"))
	path := trustRecordPath(filepath.Join(dir, ".env"))
	stored, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, record := range []string{"{", strings.Replace(string(stored), `"version":1`, `"version":2`, 1)} {
		write(t, path, record)
		wantTrust(t, false, "damaged or from another version")
	}
}

func TestTheListingIsOnlyText(t *testing.T) {
	newUser(t)
	write(t, ".env", prefix+"CUSTOM_PROVIDER_MODULE=./a\x1b[2K\u202e\n"+prefix+"X\x1b[2J=1")
	if _, shown := ask(t, strings.NewReader("")); strings.ContainsAny(shown, "\x1b\u202e") || !strings.Contains(shown, `./a\x1b[2K\u202e`) {
		t.Errorf("got %q", shown)
	}
}
