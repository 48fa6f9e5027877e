// Package clientscan turns the entries of MCP clients' configuration files into targets of mcpguard.
package clientscan

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/clientconfig"
	"github.com/otelcolmcp/otelcol-mcp/internal/guard/scanner"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact"
	"github.com/otelcolmcp/otelcol-mcp/internal/textenc"
)

// referencePattern matches ${NAME}, ${env:NAME} and ${NAME:-default}.
var referencePattern = regexp.MustCompile(`\$\{(?:env:)?([^}]*?)(:-[^}]*)?\}`)

// Approver asks the user before the commands of a file run, because a project's file is untrusted.
type Approver struct {
	IsPreapproved bool
	// Terminal is the user's input, or nil if there is no terminal.
	Terminal *bufio.Reader
	// Output receives the entries and the prompt.
	Output io.Writer
}

// LoadServers is a value for scanner.Targets.LoadServers.
func (a *Approver) LoadServers(path string) (servers []scanner.Server, isConfig bool, err error) {
	file, err := clientconfig.Load(path)
	if err != nil || len(file.Servers) == 0 {
		// The scanner's own error describes such a file, unless it is known not to be a listing.
		isConfig = strings.EqualFold(filepath.Ext(path), ".toml") || slices.Contains(clientconfig.FindFiles(), path)
		if err != nil {
			err = errors.New(redact.GetBuiltin().MaskText(err.Error()))
		}
		return nil, isConfig, err
	}
	entries := slices.DeleteFunc(file.Servers, func(entry clientconfig.Server) bool {
		if entry.Err != nil {
			a.printLine(fmt.Sprintf("%s: skipped %s: %v", path, entry.Name, entry.Err))
		}
		return entry.IsDisabled || entry.Err != nil
	})
	if len(entries) > 0 && !a.IsPreapproved && !a.requestApproval(path, entries) {
		return nil, true, errors.New("its servers were not started; if you trust the entries above, pass --start-servers")
	}
	var entryErrors []error
	for _, entry := range entries {
		server, err := buildServer(path, entry)
		if err != nil {
			entryErrors = append(entryErrors, fmt.Errorf("%s: %w", entry.Name, err))
			continue
		}
		servers = append(servers, server)
	}
	return servers, true, errors.Join(entryErrors...)
}

func (a *Approver) requestApproval(path string, entries []clientconfig.Server) bool {
	a.printLine(path + " has these servers:")
	for _, entry := range entries {
		words := slices.Concat(formatPairs(entry.Environment, "="), entry.Command, strings.Fields(entry.URL), formatPairs(entry.Headers, ": "))
		a.printLine("  " + entry.Name + ": " + redact.GetBuiltin().MaskText(strings.Join(words, " ")))
	}
	if a.Terminal == nil {
		return false
	}
	fmt.Fprint(a.Output, "Run these commands with your rights, and contact these URLs? [y/N] ")
	response, _ := a.Terminal.ReadString('\n')
	return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(response)))
}

func (a *Approver) printLine(line string) { fmt.Fprintln(a.Output, textenc.EscapeNonPrintable(line)) }

func formatPairs(values map[string]string, separator string) (pairs []string) {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		pairs = append(pairs, key+separator+values[key])
	}
	return pairs
}

// buildServer expands the references in entry, and removes mcptap from its command.
func buildServer(path string, entry clientconfig.Server) (scanner.Server, error) {
	expander := &referenceExpander{workspace: cmp.Or(entry.Project, findWorkspace(path))}
	server := scanner.Server{Name: entry.Name, URL: expander.expandText(entry.URL), Header: http.Header{}}
	_, command, _ := entry.SplitWrapper("")
	if len(command) == 0 { // a remote entry, or a wrapper without "--"
		command = entry.Command
	}
	for _, argument := range command {
		server.Command.Argv = append(server.Command.Argv, expander.expandText(argument))
	}
	server.Command.Directory = expander.expandText(cmp.Or(entry.WorkingDirectory, entry.Project))
	for _, pair := range formatPairs(entry.Environment, "=") {
		server.Command.Environment = append(server.Command.Environment, expander.expandText(pair))
	}
	settings := slices.Concat(server.Command.Environment, []string{strings.Join(server.Command.Argv, " "), server.URL})
	for name, value := range entry.Headers {
		server.Header.Set(name, expander.expandText(value))
		settings = append(settings, name+": "+server.Header.Get(name))
	}
	server.MaskText = func(text string) string { return maskWithContext(text, strings.Join(settings, "\n")) }
	return server, expander.err
}

// maskWithContext masks text, including its echoes of the secrets in context.
func maskWithContext(text, context string) string {
	record := redact.GetBuiltin().NewRecord()
	defer record.Release()
	record.CollectSecrets(redact.Field{Text: context})
	index := record.Add(redact.Field{Text: text})
	record.Resolve()
	return record.GetMasked(index)
}

// findWorkspace returns the project directory of a file such as .mcp.json or .vscode/mcp.json.
func findWorkspace(path string) string {
	directory, _ := filepath.Abs(filepath.Dir(path))
	if strings.HasPrefix(filepath.Base(directory), ".") {
		return filepath.Dir(directory)
	}
	return directory
}

type referenceExpander struct {
	workspace string
	// err describes the last reference that has no value.
	err error
}

func (e *referenceExpander) expandText(text string) string {
	return referencePattern.ReplaceAllStringFunc(text, func(reference string) string {
		match := referencePattern.FindStringSubmatch(reference)
		value, isSet := os.LookupEnv(match[1])
		switch {
		case match[1] == "workspaceFolder":
			return e.workspace
		case match[1] == "userHome":
			value, _ = os.UserHomeDir()
		case value == "" && match[2] != "":
			return strings.TrimPrefix(match[2], ":-")
		case !isSet:
			e.err = fmt.Errorf("%s has no value here; export that variable, or scan the server by its command or URL", reference)
		}
		return value
	})
}
