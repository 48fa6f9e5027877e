package installer

import (
	"cmp"
	"errors"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/clientconfig"
)

const nameOption = "--name"

// ErrIncomplete means that the output names a file or a server that needs the user's attention.
var ErrIncomplete = errors.New("the command reported a problem")

// Request holds the parameters of Install and Uninstall.
type Request struct {
	// Paths are the configuration files. If it is empty, the known clients' files are used.
	Paths []string
	// ServerNames selects the entries. If it is empty, all are selected.
	ServerNames []string
	// ExecutablePath is the absolute path of mcptap.
	ExecutablePath string
	// Name replaces the entry's name in the recording. It may be empty.
	Name string
	// Options are mcptap's other options. If it is empty, a wrapped entry keeps its own.
	Options  []string
	IsDryRun bool
	Output   io.Writer
}

// serverPlan is what a subcommand does with one entry.
type serverPlan struct {
	edits []clientconfig.Edit
	// status is printed beside the entry's name.
	status string
}

// editRun is one run of Install or Uninstall.
type editRun struct {
	Request
	printer
	planServer func(*clientconfig.File, clientconfig.Server) serverPlan

	seenNames     map[string]bool
	remoteServers []clientconfig.Server
	changedCount  int
	hasFailed     bool
}

// Install wraps the selected stdio servers with mcptap, and prints the diff of each file. A file that
// fails does not stop the others, and makes the result ErrIncomplete.
func Install(request Request) error {
	run := &editRun{Request: request}
	run.planServer = run.planInstall
	err := run.editFiles()
	run.printProxyConfig(run.remoteServers)
	return err
}

// Uninstall reverses Install, and keeps the edits that were made since.
func Uninstall(request Request) error {
	run := &editRun{Request: request}
	run.planServer = run.planUninstall
	return run.editFiles()
}

func (r *editRun) editFiles() error {
	r.printer = printer{r.Output}
	r.seenNames = map[string]bool{}
	for _, path := range selectFiles(r.Paths, r.printer) {
		r.printLine("%s", path)
		if err := r.editFile(path); err != nil {
			r.printLine("  error: %s; the file is unchanged", formatError(err))
			r.hasFailed = true
		}
		r.printLine("")
	}
	for _, name := range r.ServerNames {
		if !r.seenNames[name] {
			r.printLine("error: --server %q matches no entry in these files", name)
			r.hasFailed = true
		}
	}
	switch {
	case r.changedCount == 0:
		r.printLine("Nothing changed.")
	case r.IsDryRun:
		r.printLine("Dry run: %s would change.", formatCount(r.changedCount, "server"))
	default:
		r.printLine("Changed %s. Restart the clients to apply this.", formatCount(r.changedCount, "server"))
	}
	if r.hasFailed {
		return ErrIncomplete
	}
	return nil
}

// selectFiles returns paths, or the known clients' files if paths is empty.
func selectFiles(paths []string, output printer) []string {
	if len(paths) == 0 {
		paths = clientconfig.FindFiles()
	}
	if len(paths) == 0 {
		output.printLine("Found no configuration file of a known MCP client, for this user or this directory. Pass the file's path.")
	}
	return paths
}

func (r *editRun) editFile(path string) error {
	file, err := clientconfig.Load(path)
	if err != nil {
		return err
	}
	if len(file.Servers) == 0 {
		r.printLine("  no servers")
	}
	var edits []clientconfig.Edit
	changedCount := 0
	for _, server := range file.Servers {
		r.seenNames[server.Name] = true
		if len(r.ServerNames) > 0 && !slices.Contains(r.ServerNames, server.Name) {
			continue
		}
		plan := r.planServer(file, server)
		r.printLine("  %s: %s", formatServerLabel(server), plan.status)
		edits = append(edits, plan.edits...)
		if len(plan.edits) > 0 {
			changedCount++
		}
	}
	if len(edits) == 0 {
		return nil
	}
	edited, err := file.ApplyEdits(edits)
	if err == nil && !r.IsDryRun {
		err = file.Replace(edited)
	}
	if err != nil {
		return err
	}
	r.printDiff(file, edited)
	r.changedCount += changedCount
	return nil
}

func (r *editRun) planInstall(file *clientconfig.File, server clientconfig.Server) serverPlan {
	current, command, isWrapped := server.SplitWrapper(r.ExecutablePath)
	switch {
	case server.Err != nil:
		return serverPlan{status: "skipped: " + server.Err.Error()}
	case server.URL != "":
		r.remoteServers = append(r.remoteServers, server)
		return serverPlan{status: "remote, so mcptap cannot wrap it; see the proxy configuration below"}
	case !isWrapped && isShellCommandLine(command[0]):
		return serverPlan{status: `skipped: "command" holds a command line; move its arguments to "args"`}
	case !isWrapped:
		wrapper := r.updateWrapper(clientconfig.Wrapper{Options: []string{nameOption, server.Name}})
		return serverPlan{edits: file.Wrap(server, wrapper), status: "wrap"}
	case !isInstalledWrapper(current):
		return serverPlan{status: "wrapped by hand, left as it is"}
	}
	edits := file.Rewrap(server, current, r.updateWrapper(current))
	if len(edits) == 0 {
		return serverPlan{status: "already wrapped"}
	}
	return serverPlan{edits: edits, status: "update the wrapper"}
}

// updateWrapper applies the request to current, which has a name option.
func (r *editRun) updateWrapper(current clientconfig.Wrapper) clientconfig.Wrapper {
	options := slices.Clone(current.Options)
	nameIndex := slices.Index(options, nameOption) + 1
	options[nameIndex] = cmp.Or(r.Name, options[nameIndex])
	if len(r.Options) > 0 {
		options = slices.Concat([]string{nameOption, options[nameIndex]}, r.Options)
	}
	return clientconfig.Wrapper{Program: r.ExecutablePath, Options: options}
}

func (r *editRun) planUninstall(file *clientconfig.File, server clientconfig.Server) serverPlan {
	wrapper, command, isWrapped := server.SplitWrapper(r.ExecutablePath)
	switch {
	case !isWrapped:
		return serverPlan{status: "not wrapped"}
	case len(command) == 0:
		return serverPlan{status: `skipped: "args" has no "--" followed by the server's command`}
	case !isInstalledWrapper(wrapper) && len(r.ServerNames) == 0:
		return serverPlan{status: "wrapped by hand, left as it is; select it with --server to unwrap it"}
	}
	return serverPlan{edits: file.Unwrap(server, wrapper), status: "unwrap"}
}

// isInstalledWrapper reports whether Install wrote wrapper: it has an absolute path and a name option.
func isInstalledWrapper(wrapper clientconfig.Wrapper) bool {
	flagIndex := slices.Index(wrapper.Options, nameOption)
	hasName := flagIndex >= 0 && flagIndex+1 < len(wrapper.Options)
	return hasName && filepath.IsAbs(wrapper.Program)
}

// isShellCommandLine reports whether program includes arguments. Some clients split such a string, but
// mcptap would look for a file of that name.
func isShellCommandLine(program string) bool {
	words := strings.Fields(program)
	if len(words) < 2 {
		return false
	}
	if _, err := exec.LookPath(program); err == nil {
		return false
	}
	_, firstWordErr := exec.LookPath(words[0])
	isPathWithSpaces := strings.ContainsAny(words[0], `/\`) && firstWordErr != nil && !strings.Contains(program, " -")
	return !isPathWithSpaces
}
