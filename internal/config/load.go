package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/knadh/koanf/providers/confmap"
	"github.com/knadh/koanf/v2"
)

// Options are what Load cannot find for itself.
type Options struct {
	// Flags holds the command line's settings by key, such as "LEVEL". Empty values are skipped.
	Flags map[string]string
	// IsOurModel reports whether name is in the catalogue or in the store at modelsDir.
	IsOurModel func(modelsDir, name string) bool
}

// Load returns the settings, and warnings for the person even when it fails.
// An error names the key and where it was set. Load writes nothing.
func Load(opts Options) (Settings, []string, error) {
	l := loader{isOurModel: opts.IsOurModel}
	if l.isOurModel == nil {
		l.isOurModel = func(string, string) bool { return false }
	}
	settings, err := l.load(opts.Flags)
	return settings, l.warnings, err
}

type loader struct {
	isOurModel func(modelsDir, name string) bool
	// workDir is empty when the directory has been deleted.
	workDir  string
	warnings warnings
}

func (l *loader) load(flags map[string]string) (Settings, error) {
	l.workDir, _ = os.Getwd()
	fromFlags, err := flagLayer(flags, l.workDir)
	if err != nil {
		return Settings{}, err
	}
	fromConfig, err := tomlLayer(configFile(), &l.warnings)
	if err != nil {
		return Settings{}, err
	}
	trusted, untrusted, err := l.envFiles()
	if err != nil {
		return Settings{}, err
	}
	below, above := merge(fromConfig, trusted), merge(environmentLayer(l.workDir, &l.warnings), fromFlags)
	if len(untrusted) > 0 {
		below = merge(below, screen(untrusted, below, above, l.baseline(merge(below, above)), &l.warnings))
	}
	settings, err := l.resolve(merge(below, above), &l.warnings)
	if err != nil {
		return Settings{}, err
	}
	return settings, nil
}

// merge lays each layer over those before it.
func merge(layers ...layer) layer {
	k := koanf.New(".")
	for _, values := range layers {
		entries := make(map[string]any, len(values))
		for key, v := range values {
			entries[key] = v
		}
		_ = k.Load(confmap.Provider(entries, ""), nil) // reading a map cannot fail
	}
	merged := layer{}
	for key, entry := range k.All() {
		merged[key] = entry.(value)
	}
	return merged
}

func (l *loader) baseline(values layer) baseline {
	// What is wrong with these values is reported when all of them are resolved.
	settings, _ := l.resolve(values, new(warnings))
	// Settings.Fallback is false beside another provider, but the file may choose the embedded one.
	fallback, _ := parseBool(values[keyFallback].Text)
	return baseline{
		embedded:   settings.Provider == Embedded,
		fallback:   fallback,
		isOurModel: func(name string) bool { return l.isOurModel(settings.ModelsDir, name) },
	}
}

// envFiles reads the .env file that the person named, or trusted, or put beside
// the binary. An untrusted one in the working directory does not displace the
// last of these, or a repository could switch off the person's own settings.
func (l *loader) envFiles() (trusted, untrusted layer, err error) {
	if named := strings.TrimSpace(os.Getenv(prefix + keyEnvFile)); named != "" {
		file, err := readEnvFile(value{Text: named, Dir: l.workDir}.path(), &l.warnings)
		if err != nil {
			return nil, nil, fmt.Errorf("the file in %s%s: %w", prefix, keyEnvFile, err)
		}
		return file.values, nil, nil
	}
	besideBinary := ""
	if binary, err := os.Executable(); err == nil {
		if binary, err = filepath.EvalSymlinks(binary); err == nil {
			besideBinary = filepath.Join(filepath.Dir(binary), ".env")
		}
	}
	if info, ok := regularFile(".env"); ok && !isFile(info, besideBinary) {
		file, err := readEnvFile(".env", &l.warnings)
		switch {
		case errors.Is(err, errBadLine):
			return nil, nil, err
		case err != nil:
			l.warnings.add("the .env file in the working directory is ignored: %v", err)
		case len(file.values) > 0 && isTrusted(file, &l.warnings):
			return file.values, nil, nil
		default:
			untrusted = file.values
		}
	}
	if _, ok := regularFile(besideBinary); !ok {
		return nil, untrusted, nil
	}
	file, err := readEnvFile(besideBinary, &l.warnings)
	return file.values, untrusted, err
}

// regularFile passes over a .env that is a Python environment, or a pipe that would never answer.
func regularFile(path string) (os.FileInfo, bool) {
	info, err := os.Stat(path)
	return info, err == nil && info.Mode().IsRegular()
}

func isFile(info os.FileInfo, path string) bool {
	other, ok := regularFile(path)
	return ok && os.SameFile(info, other)
}
