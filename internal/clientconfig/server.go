package clientconfig

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"
)

// Server is one entry of a client's configuration.
type Server struct {
	Name string
	// Project is the directory under which Claude Code keeps the entry, or "".
	Project string
	// Command is the program and its arguments. It is nil for a remote entry, and when Err is set.
	Command []string
	// URL is the address of a remote entry.
	URL string
	// Environment, Headers and WorkingDirectory are as written, with the client's ${…} references unexpanded.
	Environment, Headers map[string]string
	WorkingDirectory     string
	IsDisabled           bool
	// Err says why the entry has neither a usable Command nor a URL.
	Err error

	// programNode holds Command[0], and argumentsNode the rest. argumentsNode is nil if the entry has no args.
	programNode, argumentsNode *node
}

// serverTableKeys are the members that map names to servers.
var serverTableKeys = []string{"mcpServers", "servers", "context_servers", "mcp_servers"}

// listServers returns the entries of root, in the order of the text within each table.
func listServers(root *node) []Server {
	var servers []Server
	addServers := func(parent *node, project string) {
		for _, key := range serverTableKeys {
			for _, entry := range parent.getMember(key).listMembers() {
				server := parseServer(entry)
				server.Project = project
				servers = append(servers, server)
			}
		}
	}
	addServers(root, "")
	addServers(root.getMember("mcp"), "") // VS Code's settings.json
	for _, project := range root.getMember("projects").listMembers() {
		addServers(project, project.key)
	}
	return servers
}

func parseServer(entry *node) Server {
	server := Server{
		Name:             entry.key,
		Headers:          parseStringMap(cmp.Or(entry.getMember("headers"), entry.getMember("http_headers"))),
		WorkingDirectory: entry.getMember("cwd").getText(),
		IsDisabled:       entry.getMember("disabled").getText() == "true" || entry.getMember("enabled").getText() == "false",
		programNode:      entry.getMember("command"),
	}
	commandParent := entry
	if server.programNode.hasKind(kindObject) { // Zed's earlier layout: "command": {"path": …, "args": …, "env": …}
		commandParent = server.programNode
		server.programNode = commandParent.getMember("path")
	}
	server.argumentsNode = commandParent.getMember("args")
	server.Environment = parseStringMap(commandParent.getMember("env"))

	if server.programNode.hasKind(kindString) && strings.TrimSpace(server.programNode.text) != "" {
		server.Command, server.Err = parseCommand(server.programNode, server.argumentsNode)
		return server
	}
	server.URL = cmp.Or(entry.getMember("url").getText(), entry.getMember("httpUrl").getText(), entry.getMember("serverUrl").getText())
	if server.URL == "" {
		server.Err = errors.New(`the entry has neither a "command" string nor a URL`)
	}
	return server
}

func parseCommand(program, arguments *node) ([]string, error) {
	command := []string{program.text}
	if arguments == nil || arguments.kind == kindNull {
		return command, nil
	}
	if arguments.kind != kindArray || slices.ContainsFunc(arguments.children, func(n *node) bool { return n.kind != kindString }) {
		return nil, errors.New(`"args" must be an array of strings`)
	}
	for _, argument := range arguments.children {
		command = append(command, argument.text)
	}
	return command, nil
}

func parseStringMap(object *node) map[string]string {
	values := map[string]string{}
	for _, member := range object.listMembers() {
		if member.kind == kindString {
			values[member.key] = member.text
		}
	}
	return values
}

// Wrapper is the part of a Server's command that runs it through mcptap.
type Wrapper struct {
	// Program is the path or the name of mcptap.
	Program string
	// Options are the arguments before "--".
	Options []string
}

// SplitWrapper separates a command of the form "mcptap OPTIONS -- COMMAND". If the server is not wrapped,
// found is false and command is s.Command. executablePath identifies an mcptap that has another file name; it may be "".
func (s Server) SplitWrapper(executablePath string) (wrapper Wrapper, command []string, found bool) {
	if len(s.Command) == 0 || !isMcptap(s.Command[0], executablePath) {
		return Wrapper{}, s.Command, false
	}
	wrapper.Program = s.Command[0]
	separatorIndex := slices.Index(s.Command, "--")
	if separatorIndex < 0 { // the options cannot be told from the command
		return wrapper, nil, true
	}
	wrapper.Options = s.Command[1:separatorIndex]
	return wrapper, s.Command[separatorIndex+1:], true
}

func isMcptap(program, executablePath string) bool {
	fileName := strings.ToLower(path.Base(strings.ReplaceAll(program, `\`, "/")))
	return strings.TrimSuffix(fileName, ".exe") == "mcptap" || program == executablePath
}
