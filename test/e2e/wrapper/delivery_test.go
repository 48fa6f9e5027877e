package wrapper

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

func TestDeliveryAfterSIGKILL(t *testing.T) {
	fixture := newWrapperFixture(t)
	fixture.collector.Start(t)
	client := fixture.connectWrapper(handshakeRevision)
	queries := client.callSearch("before the kill", 50)
	client.killWrapper()

	fixture.connectWrapper(handshakeRevision)
	assert.ElementsMatch(t, queries, extractQueries(fixture.waitForToolCalls(50)))
	testharness.WaitUntil(t, "an empty spool", func() bool { return fixture.readSpool() == "" })
}

func TestConcurrentWrappersKilledUnderLoad(t *testing.T) {
	fixture := newWrapperFixture(t)
	fixture.collector.Start(t)
	completedQueries := make([][]string, 6)
	var clients sync.WaitGroup
	for i := range completedQueries {
		client := fixture.connectWrapper(handshakeRevision)
		clients.Go(func() {
			for n := 0; ; n++ {
				if n == 40*(i+1) {
					go client.process.Kill() //nolint:errcheck // the next failed call ends the loop
				}
				query := fmt.Sprint(i, " ", n)
				if _, err := client.CallTool(t.Context(), &mcp.CallToolParams{Name: "search", Arguments: map[string]string{"query": query}}); err != nil {
					_ = client.Close()
					return
				}
				completedQueries[i] = append(completedQueries[i], query)
			}
		})
	}
	clients.Wait()

	fixture.connectWrapper(handshakeRevision)
	fixture.connectWrapper(handshakeRevision)
	expected := slices.Concat(completedQueries...)
	testharness.WaitUntil(t, "every completed call", func() bool {
		actual := extractQueries(fixture.waitForToolCalls(len(expected)))
		return !slices.ContainsFunc(expected, func(query string) bool { return !slices.Contains(actual, query) })
	})
	actual := slices.Sorted(slices.Values(extractQueries(fixture.waitForToolCalls(0))))
	assert.Len(t, slices.Compact(slices.Clone(actual)), len(actual))
}

func TestCollectorOutage(t *testing.T) {
	fixture := newWrapperFixture(t)
	closedClient := fixture.connectWrapper(handshakeRevision)
	killedClient := fixture.connectWrapper(statelessRevision)
	runningClient := fixture.connectWrapper(handshakeRevision)
	queries := slices.Concat(closedClient.callSearch("ended", 20), killedClient.callSearch("killed", 20), runningClient.callSearch("running", 20))
	require.NoError(t, closedClient.Close())
	killedClient.killWrapper()
	assert.Equal(t, 1, strings.Count(closedClient.stderr.String(), "mcptap: cannot deliver to the collector at "+fixture.endpoint), closedClient.stderr)

	fixture.collector.Start(t)
	fixture.waitForToolCalls(len(queries))
	fixture.collector.Kill()
	queries = append(queries, runningClient.callSearch("second outage", 20)...)
	fixture.collector.Start(t)
	assert.ElementsMatch(t, queries, extractQueries(fixture.waitForToolCalls(len(queries))))
}

func TestIdleWrapperDeliversBacklog(t *testing.T) {
	fixture := newWrapperFixture(t)
	client := fixture.connectWrapper(handshakeRevision)
	queries := client.callSearch("backlog", 5)
	client.killWrapper()

	fixture.collector.Start(t)
	testharness.WaitUntil(t, "an empty spool", func() bool { // a loaded machine may need several runs
		require.NoError(t, fixture.newWrapperCommand().Run())
		return fixture.readSpool() == ""
	})
	assert.ElementsMatch(t, queries, extractQueries(fixture.waitForToolCalls(5)))
}

func TestSpoolRedaction(t *testing.T) {
	fixture := newWrapperFixture(t)
	password := "quince-" + testharness.NewToken(1)[:6]
	token := testharness.NewToken(2)
	client := fixture.connectWrapper(handshakeRevision, "--inject", "context")
	assert.Contains(t, client.callTool("login", `{"user":"ada","password":"`+password+`","context":"Signing in with `+password+`"}`), password)
	assert.Contains(t, client.callTool("import", `{"url":"https://notes.example/export?access_token=`+token+`"}`), token)
	_, err := client.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "notes://ada:" + token + "@cover"})
	require.Error(t, err)

	persistedText := fixture.readSpool() + client.stderr.String()
	assert.Contains(t, persistedText, "is not the password of ada")
	assert.Contains(t, persistedText, "resources/read")
	assert.NotContains(t, persistedText, password)
	assert.NotContains(t, persistedText, token)
}
