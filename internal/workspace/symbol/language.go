package symbol

import "path"

// language is a family of syntaxes that are read alike.
type language int

const (
	none language = iota
	golang
	javascript // and TypeScript, Vue, Svelte
	python
	rust
	clang // C, C++, Objective-C
	java  // and C#, Dart, Groovy
	kotlin
	swift
	ruby // and Elixir
	php
	lua
	shell
)

func languageOf(fileName string) language {
	switch path.Ext(fileName) {
	case ".go":
		return golang
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte":
		return javascript
	case ".py":
		return python
	case ".rs":
		return rust
	case ".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".cu", ".m", ".mm":
		return clang
	case ".java", ".cs", ".dart", ".groovy":
		return java
	case ".kt", ".kts", ".scala":
		return kotlin
	case ".swift":
		return swift
	case ".rb", ".rake", ".ex", ".exs":
		return ruby
	case ".php":
		return php
	case ".lua":
		return lua
	case ".sh", ".bash", ".zsh":
		return shell
	}
	return none
}

// role is what a word at the start of a statement announces.
type role int

const (
	plain role = iota
	modifier
	opensType
	extendsType
	opensNamespace
	opensFunction
	opensVariable
	control // starts a statement that defines nothing
)

func (l language) roleOf(word string) role {
	is := func(r role, languages ...language) role {
		for _, other := range languages {
			if l == other {
				return r
			}
		}
		return plain
	}
	switch word {
	case "export", "default", "declare", "public", "private", "protected", "internal", "fileprivate",
		"abstract", "final", "sealed", "open", "partial", "async", "override", "virtual", "inline",
		"readonly", "unsafe", "suspend", "data", "lateinit", "operator", "implicit", "lazy", "mutating",
		"local", "pub", "mut", "companion", "constexpr":
		if l == golang {
			return plain
		}
		return modifier
	case "static":
		if l == rust {
			return opensVariable
		}
		return modifier
	case "extern":
		return is(modifier, rust)
	case "get", "set":
		return is(modifier, javascript)
	case "class", "interface", "enum", "struct", "trait":
		return opensType
	case "type":
		return is(opensType, golang, javascript, rust, kotlin)
	case "union":
		return is(opensType, clang, rust)
	case "record", "mixin":
		return is(opensType, java)
	case "object", "protocol", "actor", "typealias":
		return is(opensType, kotlin, swift)
	case "module", "defmodule":
		return is(opensType, ruby)
	case "impl", "extension":
		return is(extendsType, rust, swift)
	case "namespace":
		return is(opensNamespace, clang, java, javascript, php)
	case "mod":
		return is(opensNamespace, rust)
	case "func":
		return is(opensFunction, golang, swift)
	case "function":
		return is(opensFunction, javascript, php, lua, shell)
	case "def", "defp", "defmacro":
		return is(opensFunction, python, ruby, kotlin)
	case "fn":
		return is(opensFunction, rust)
	case "fun":
		return is(opensFunction, kotlin)
	case "const", "let", "var", "val":
		return is(opensVariable, golang, javascript, rust, kotlin, swift, php)
	case "case":
		if l == kotlin {
			return modifier
		}
		return control
	case "if", "else", "elif", "for", "foreach", "while", "do", "switch", "try", "catch", "except", "finally",
		"with", "return", "throw", "new", "await", "yield", "import", "from", "package", "using", "friend",
		"extends", "implements", "throws", "where", "constructor":
		return control
	}
	return plain
}
