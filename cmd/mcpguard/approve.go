package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/enforcer"
	"github.com/otelcolmcp/otelcol-mcp/internal/guard"
)

func runApprove(args []string, streams standardStreams) error {
	flags := newFlagSet()
	pinsFile := flags.String("pins-file", "", "")
	serverName := flags.String("server", "", "")
	isConfirmed := flags.Bool("yes", false, "")
	var toolNames []string
	for len(args) > 0 {
		if err := flags.Parse(args); err != nil {
			return err
		}
		if flags.NArg() == 0 {
			break
		}
		toolNames = append(toolNames, flags.Arg(0))
		args = flags.Args()[1:]
	}
	pinsPath, err := enforcer.ResolvePinsPath(*pinsFile)
	if err != nil {
		return err
	}
	tools, err := enforcer.ListPending(pinsPath)
	if err != nil {
		return err
	}
	tools = slices.DeleteFunc(tools, func(tool enforcer.PendingTool) bool {
		isOtherServer := *serverName != "" && tool.Server != *serverName
		return isOtherServer || len(toolNames) > 0 && !slices.Contains(toolNames, tool.Name)
	})
	for _, name := range toolNames {
		if !slices.ContainsFunc(tools, func(tool enforcer.PendingTool) bool { return tool.Name == name }) {
			return fmt.Errorf("no tool named %q awaits approval in %s", name, pinsPath)
		}
	}
	if len(tools) == 0 {
		fmt.Fprintln(streams.stdout, "No tool awaits approval in", guard.EscapeInvisible(pinsPath))
		return nil
	}
	approved, err := reviewTools(tools, *isConfirmed, streams)
	if len(approved) > 0 {
		if err := enforcer.Approve(pinsPath, approved); err != nil {
			return err
		}
	}
	fmt.Fprintf(streams.stdout, "Approved %d of %d.\n", len(approved), len(tools))
	return err
}

// reviewTools prints each of tools, and returns those that the user accepts.
func reviewTools(tools []enforcer.PendingTool, isConfirmed bool, streams standardStreams) (approved []enforcer.PendingTool, err error) {
	input := bufio.NewScanner(streams.stdin)
	for i := range tools {
		writePendingTool(streams.stdout, &tools[i])
		if isConfirmed {
			approved = append(approved, tools[i])
			continue
		}
		fmt.Fprint(streams.stdout, "Approve this definition? [y/N] ")
		if !input.Scan() {
			err = errors.New("standard input has no confirmation; run the command in a terminal, or pass --yes")
		} else if slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(input.Text()))) {
			approved = append(approved, tools[i])
		}
		fmt.Fprintln(streams.stdout)
	}
	return approved, err
}

func writePendingTool(w io.Writer, tool *enforcer.PendingTool) {
	fmt.Fprintf(w, "%s: tool %s (%s)\n", guard.EscapeInvisible(tool.Server), guard.EscapeInvisible(tool.Name), tool.Reason)
	for line := range strings.Lines(tool.Diff) {
		fmt.Fprintln(w, " ", guard.EscapeInvisible(strings.TrimSuffix(line, "\n")))
	}
	if tool.Diff == "" {
		fmt.Fprintln(w, "  The change is inside a masked credential, so it cannot be shown.")
	}
	if tool.ErrorRules != "" {
		fmt.Fprintln(w, "  Error-level findings, including any in masked text:", guard.EscapeInvisible(tool.ErrorRules))
	}
	for _, finding := range tool.Findings {
		fmt.Fprintf(w, "  %s %s %s: %s\n", finding.Severity, finding.Rule, finding.Path, finding.Message)
	}
}
