package clientconfig

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

var testWrapper = Wrapper{Program: `C:\Program Files\mcptap.exe`, Options: []string{"--name", `a "b"`}}

var jsonSamples = map[string]string{
	"minified":       `{"mcpServers":{"a":{"command":"npx","args":["-y","x"]},"b":{"args":["1"],"command":"b"},"c":{"command":"c"}}}`,
	"empty args":     `{"servers": {"a": {"command": "a", "args": []}, "b": {"command": "b", "args": [ ]}, "c": {"command": "c", "args": null}}}`,
	"comment in key": `{"servers": {"a": {"command" /* command */ : "a"}, "b": {"comm\u0061nd": "\u0062"}}}`,
	"earlier zed":    `{"context_servers": {"a": {"command": {"path": "a", "env": {}}}, "b": {"command": {"path": "b", "args": ["--", "x"]}}}}`,
	"claude code":    `{"projects": {"/srv/app": {"mcpServers": {"a": {"type": "stdio", "command": "a", "args": ["1"]}}}}, "mcpServers": {"a": {"command": "a"}}}`,
	"comments": `// servers
{
	"servers": {
		"a": {
			"command": "a", // program
			"args": [ // arguments
				"1", /* "2", */
				"3",
			],
		},
		"b": {
			"command": "b" // no arguments
		},
		"c": {
			"command": "c",
			"args": [
				// none, yet
			]
		},
	},
} // end`,
}

var tomlSamples = map[string]string{
	"tables": `model = "m"

[mcp_servers.a]
command = 'C:\tools\a.exe' # literal string
args = ["-y", 'x']

[mcp_servers."b.c"]
  command="b" # no arguments
  [mcp_servers."b.c".env]
  A = "1"

[[other]]
command = "not a server"

[mcp_servers.d]
args = [
  # first
  "1",
]
command = """d"""

[mcp_servers.e]
args = []
command = "e"

[mcp_servers.last]
command = "last"`,
	"dotted keys":   "mcp_servers.a.command = \"a\"\nmcp_servers.'b/c'.command = \"b\"\n",
	"inline tables": "[mcp_servers]\na = { command = \"a\" }\nb = {command = \"b\", args = [\"1\"], env = {A = \"1\"}}\n",
}

func parseFile(t testing.TB, path, content string) *File {
	t.Helper()
	file, err := Parse(path, content)
	require.NoError(t, err)
	return file
}

func editAll(t testing.TB, file *File, createEdits func(Server) []Edit) *File {
	t.Helper()
	var edits []Edit
	for _, server := range file.Servers {
		if server.Command != nil {
			edits = append(edits, createEdits(server)...)
		}
	}
	edited, err := file.ApplyEdits(edits)
	require.NoError(t, err)
	return edited
}

func wrapAll(t testing.TB, file *File) *File {
	t.Helper()
	return editAll(t, file, func(server Server) []Edit { return file.Wrap(server, testWrapper) })
}

func unwrapAll(t testing.TB, file *File) *File {
	t.Helper()
	return editAll(t, file, func(server Server) []Edit {
		wrapper, _, isWrapped := server.SplitWrapper("")
		require.True(t, isWrapped)
		return file.Unwrap(server, wrapper)
	})
}

func requireRoundTrip(t testing.TB, original *File) {
	t.Helper()
	wrapped := wrapAll(t, original)
	require.Len(t, wrapped.Servers, len(original.Servers))
	for i, server := range original.Servers {
		if server.Command != nil {
			expected := slices.Concat([]string{testWrapper.Program}, testWrapper.Options, []string{"--"}, server.Command)
			require.Equal(t, expected, wrapped.Servers[i].Command)
		}
	}
	require.Equal(t, original.content, unwrapAll(t, wrapped).content)

	changedWrapper := Wrapper{Program: "/bin/mcptap", Options: []string{"--name", "a", "--grace", "1s"}}
	rewrapped := editAll(t, wrapped, func(server Server) []Edit { return wrapped.Rewrap(server, testWrapper, changedWrapper) })
	require.Equal(t, original.content, unwrapAll(t, rewrapped).content)
}

func TestWrapAndUnwrapRoundTrip(t *testing.T) {
	for path, samples := range map[string]map[string]string{"mcp.json": jsonSamples, "config.toml": tomlSamples} {
		for name, text := range samples {
			t.Run(name, func(t *testing.T) {
				crlfText := strings.ReplaceAll(text, "\n", "\r\n")
				utf16Text, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlfText)
				require.NoError(t, err)
				for _, content := range []string{text, crlfText, "\uFEFF" + text, utf16Text} {
					file := parseFile(t, path, content)
					require.NotEmpty(t, file.Servers)
					for _, server := range file.Servers {
						require.NoError(t, server.Err)
					}
					requireRoundTrip(t, file)
				}
				wrappedText := wrapAll(t, parseFile(t, path, crlfText)).text
				assert.Equal(t, strings.Count(wrappedText, "\n"), strings.Count(wrappedText, "\r\n"), "line ends")
			})
		}
	}
}

func TestWrapKeepsIndentation(t *testing.T) {
	file := parseFile(t, "mcp.json", "{\"servers\": {\"a\": {\n  \"command\": \"a\",\n  \"args\": [\n    \"1\"\n  ]\n}}}")
	wrapped := editAll(t, file, func(server Server) []Edit { return file.Wrap(server, Wrapper{Program: "mcptap"}) })
	assert.Equal(t, "{\"servers\": {\"a\": {\n  \"command\": \"mcptap\",\n  \"args\": [\n    \"--\",\n    \"a\",\n    \"1\"\n  ]\n}}}", wrapped.text)
}

func TestUnwrapAfterUserEdits(t *testing.T) {
	for wrapped, expected := range map[string]string{
		`"command": "mcptap", "args": ["--", "a", "--new"], "env": {}`: `"command": "a", "args": ["--new"], "env": {}`,
		`"args": ["--", "a"], "command": "mcptap"`:                     `"args": [], "command": "a"`,
		`"command": "mcptap", "args": ["--", "a" ,]`:                   `"command": "a", "args": []`,
		"\"command\": \"mcptap\", \"args\": [\n\"--\",\n\"a\"\n]":      `"command": "a", "args": []`,
	} {
		file := parseFile(t, "mcp.json", `{"servers": {"a": {`+wrapped+`}}}`)
		assert.Equal(t, `{"servers": {"a": {`+expected+`}}}`, unwrapAll(t, file).text)
	}
}

func FuzzRoundTrip(f *testing.F) {
	for _, text := range jsonSamples {
		f.Add(text, false)
	}
	for _, text := range tomlSamples {
		f.Add(text, true)
	}
	f.Fuzz(func(t *testing.T, content string, isTOML bool) {
		path := "mcp.json"
		if isTOML {
			path = "config.toml"
		}
		file, err := Parse(path, content)
		if err != nil {
			return
		}
		if _, err := file.ApplyEdits(nil); err == nil {
			requireRoundTrip(t, file)
		}
	})
}
