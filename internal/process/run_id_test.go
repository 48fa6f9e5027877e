package process

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// newInfo describes a process whose command line has the |-separated arguments, followed by its pipes if any.
func newInfo(commandLine string, pipes ...string) processInfo {
	args := strings.Split(commandLine, "|")
	pipes = append(pipes, "", "")
	return processInfo{name: args[0], args: args, stdin: pipes[0], stdout: pipes[1]}
}

func TestFindClient(t *testing.T) {
	// Each chain starts at the client's parent and ends at the wrapper.
	for name, chain := range map[string][]processInfo{
		"direct":           {newInfo("-zsh"), newInfo("node|claude"), newInfo("mcptap")},
		"macOS npx":        {newInfo("launchd"), newInfo("Claude"), newInfo("disclaimer|npx"), newInfo("npm exec mcptap"), newInfo("sh|-c|x"), newInfo("mcptap")},
		"client under uvx": {newInfo("uv|tool|uvx"), newInfo("python|agent.py"), newInfo("uv|run"), newInfo("mcptap")},
		"Windows npx": {
			newInfo("explorer.exe"), newInfo(`C:\Code.exe`), newInfo(`C:\Windows\CMD.EXE|/c|npx`),
			newInfo(`C:\Program Files\node.exe|C:\npm\bin\npx-cli.js`), newInfo("cmd.exe|/d|/c"), newInfo("mcptap.exe"),
		},
		"interactive shell": {newInfo("Terminal"), newInfo("-zsh"), newInfo("mcptap")},
		"unknown launcher":  {newInfo("bash"), newInfo("code"), newInfo("ruby|start.rb", "pipe:a", "pipe:b"), newInfo("mcptap", "pipe:a", "pipe:b")},
		"pipeline":          {newInfo("bash"), newInfo("code"), newInfo("sh|-c|x", "pipe:a", "pipe:b"), newInfo("mcptap", "pipe:c", "pipe:b")},
		"script as client":  {newInfo("make"), newInfo("sh|run.sh", "/dev/null", "pipe:b"), newInfo("sh|run.sh", "/dev/null", "pipe:b"), newInfo("mcptap", "pipe:c", "pipe:b")},
	} {
		t.Run(name, func(t *testing.T) {
			client, ok := findClient(len(chain), func(pid int) (processInfo, error) {
				if pid < 1 {
					return processInfo{}, os.ErrNotExist
				}
				info := chain[pid-1]
				info.pid = pid
				info.parentPID = pid - 1
				return info, nil
			})
			require.True(t, ok)
			assert.Equal(t, 2, client.pid)
		})
	}
}

func TestFindClientRejectsReusedParentID(t *testing.T) {
	_, ok := findClient(2, func(pid int) (processInfo, error) {
		return processInfo{pid: pid, parentPID: 1, startTime: int64(10 - pid)}, nil
	})
	assert.False(t, ok)
}

func TestReadProcessInfo(t *testing.T) {
	info, err := readProcessInfo(os.Getpid())
	require.NoError(t, err)
	assert.Equal(t, os.Getppid(), info.parentPID)
	assert.Equal(t, os.Args, info.args)
	assert.Positive(t, info.startTime)
}
