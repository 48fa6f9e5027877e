package scanner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"path/filepath"
	"strings"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/endpoint"
	"github.com/otelcolmcp/otelcol-mcp/internal/guard/mcpclient"
	"github.com/otelcolmcp/otelcol-mcp/internal/process"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// Targets is the set of files and servers to load definitions from.
type Targets struct {
	// Locations holds file paths, HTTP URLs, and "-" for Stdin.
	Locations []string
	// Command is the program and arguments of a stdio server, or empty.
	Command []string
	// Header is sent with each HTTP request.
	Header http.Header
	// ServerName, if not empty, overrides the server name of every definition.
	ServerName string
	// Timeout applies to each live server separately, and includes its start-up.
	Timeout time.Duration
	Stdin   io.Reader
	// LoadServers returns the servers that the user lets a client's configuration file start. isConfig is false if
	// path is no such file.
	LoadServers func(path string) (servers []Server, isConfig bool, err error)
	// Warn receives diagnostics, which may contain unescaped text from a server or file.
	Warn func(message string)
}

// Server is an entry of a client's configuration file. It has either a Command or a URL.
type Server struct {
	Name    string
	Command process.Command
	URL     string
	Header  http.Header
	// MaskText removes the entry's credentials from an error's message.
	MaskText func(string) string
}

// loadItems returns the items of all targets that load. It returns the error of the last target
// that fails, and passes the earlier errors to Warn.
func (t *Targets) loadItems() ([]Item, error) {
	var items []Item
	var loadErrors []error
	addListing := func(label string, loaded listing, err error) {
		if err != nil {
			loadErrors = append(loadErrors, fmt.Errorf("%s: %w", label, err))
		} else if loaded.skippedCount > 0 {
			t.Warn(fmt.Sprintf("%s: skipped %s with no definitions", label, formatCount(loaded.skippedCount, "JSON value")))
		}
		items = append(items, loaded.items...)
	}
	for _, location := range t.Locations {
		if strings.Contains(location, "://") {
			addListing(t.loadURL(location, t.Header))
			continue
		}
		label, loaded, err := t.loadFile(location)
		if err != nil && location != "-" {
			if servers, isConfig, configErr := t.LoadServers(location); isConfig {
				err = configErr
				for _, server := range servers {
					serverListing, serverErr := t.loadConfiguredServer(server)
					addListing(label+": "+server.Name, serverListing, serverErr)
				}
			}
		}
		addListing(label, loaded, err)
	}
	if len(t.Command) > 0 {
		addListing(t.loadCommand(process.Command{Argv: t.Command}))
	}
	if t.ServerName != "" {
		for i := range items {
			items[i].Server = t.ServerName
		}
	}
	if len(loadErrors) == 0 {
		return items, nil
	}
	lastIndex := len(loadErrors) - 1
	for _, err := range loadErrors[:lastIndex] {
		t.Warn(err.Error())
	}
	return items, loadErrors[lastIndex]
}

// loadConfiguredServer names the items after the entry, as mcptap install names the recording.
func (t *Targets) loadConfiguredServer(server Server) (loaded listing, err error) {
	if server.URL != "" {
		_, loaded, err = t.loadURL(server.URL, server.Header)
	} else {
		_, loaded, err = t.loadCommand(server.Command)
	}
	for i := range loaded.items {
		loaded.items[i].Server = server.Name
	}
	if err != nil {
		err = errors.New(server.MaskText(err.Error()))
	}
	return loaded, err
}

func (t *Targets) loadCommand(command process.Command) (label string, loaded listing, err error) {
	return t.loadServer(filepath.Base(command.Argv[0]), func(ctx context.Context) ([]rawjson.Value, error) {
		return mcpclient.ListCommand(ctx, command)
	})
}

// loadURL uses only the host as the label, because the rest of rawURL may contain a credential.
func (t *Targets) loadURL(rawURL string, header http.Header) (label string, loaded listing, err error) {
	serverURL, err := endpoint.Parse(rawURL)
	if err != nil {
		return "URL", listing{}, errors.New("expected http://HOST/PATH or https://HOST/PATH")
	}
	return t.loadServer(serverURL.Host, func(ctx context.Context) ([]rawjson.Value, error) {
		return mcpclient.ListURL(ctx, serverURL, header)
	})
}

func (t *Targets) loadFile(path string) (label string, loaded listing, err error) {
	var text string
	if path == "-" {
		label = "stdin"
		text, err = readText(t.Stdin)
	} else {
		label = filepath.ToSlash(filepath.Clean(path))
		text, err = readFile(path)
	}
	if errors.Is(err, fs.ErrNotExist) && !hasJSONExtension(path) {
		err = fmt.Errorf("%w (a URL starts with http:// or https://, and a command follows --)", err)
	}
	if err == nil {
		loaded, err = parseFile(label, text)
	}
	return label, loaded, err
}

func hasJSONExtension(path string) bool {
	return filepath.Ext(path) == ".json" || filepath.Ext(path) == ".jsonl"
}

func (t *Targets) loadServer(label string, fetchResults func(context.Context) ([]rawjson.Value, error)) (string, listing, error) {
	timeoutErr := fmt.Errorf("timed out after %s; increase --timeout", t.Timeout)
	ctx, cancel := context.WithTimeoutCause(context.Background(), t.Timeout, timeoutErr)
	defer cancel()
	results, err := fetchResults(ctx)
	return label, parseResults(label, results), err
}
