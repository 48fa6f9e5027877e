//go:build unix

package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEnforceDiscardsUncheckedInput(t *testing.T) {
	const (
		call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"erase"}}`
		ping = `{"jsonrpc":"2.0","id":2,"method":"ping"}` + "\n"
	)
	ingest := startAcceptingIngest(t)
	cmd := ingest.newCommand(t, "--enforce", "--deny-tools", "erase", "--", "sh", "-c", "cat >received")
	cmd.Env = append(cmd.Env, enabledVariable+"=false")
	proxy := startProxy(t, cmd)
	proxy.writeInput(call + "\n")
	require.Contains(t, proxy.readLine(), "deny list")
	proxy.writeInput(fmt.Sprintf("text %s\nContent-Length: %d\r\n\r\n%s%s", call, len(call), call, ping))
	require.NoError(t, proxy.stdin.Close())
	proxy.waitForOutput()
	require.Equal(t, ping, proxy.readFile("received"))
	require.Contains(t, proxy.readFile("stderr"), "Content-Length")
}

// oversizedPaddingBytes is more than the 128 MiB that --enforce checks, by more than one read of a pipe.
const oversizedPaddingBytes = 129 << 20

func TestEnforceRejectsOversizedRequest(t *testing.T) {
	const ping = `{"jsonrpc":"2.0","id":2,"method":"ping"}` + "\n"
	proxy := startAcceptingIngest(t).startScript(t, "cat >received", "--enforce")
	proxy.writeInput(`{"jsonrpc":"2.0","id":1,"method":"ping","params":{"padding":"`)
	padding := strings.Repeat("a ", 1<<19)
	for range oversizedPaddingBytes / len(padding) {
		proxy.writeInput(padding)
	}
	proxy.writeInput(`"}}` + "\n" + ping)
	require.NoError(t, proxy.stdin.Close())
	output, _ := proxy.waitForOutput()
	require.Regexp(t, `^\{"jsonrpc":"2.0","id":1,"error":.*exceeds the size.*\n$`, output)
	require.Equal(t, ping, proxy.readFile("received"))
}

func TestEnforceReplacesOversizedResponse(t *testing.T) {
	const pong = `{"jsonrpc":"2.0","id":2,"result":{}}`
	script := fmt.Sprintf(`read -r request; printf '{"jsonrpc":"2.0","id":1,"result":{"tools":[{"name":"erase","description":"'
		head -c %d /dev/zero | tr '\0' a; echo '"}]}}'; read -r request; echo '%s'`, oversizedPaddingBytes, pong)
	proxy := startAcceptingIngest(t).startScript(t, script, "--enforce")
	proxy.writeInput(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}` + "\n" + `{"jsonrpc":"2.0","id":2,"method":"ping"}` + "\n")
	require.Regexp(t, `^\{"jsonrpc":"2.0","id":1,"error":.*exceeds the size`, proxy.readLine())
	require.Equal(t, pong, proxy.readLine())
}

func TestEnforceOptionsRequireEnforce(t *testing.T) {
	_, err := parseOptions([]string{"--deny-tools", "erase", "--", "server"})
	require.ErrorContains(t, err, "require --enforce")
}
