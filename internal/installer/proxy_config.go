package installer

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/clientconfig"
	"github.com/otelcolmcp/otelcol-mcp/internal/endpoint"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// defaultProxyHost is the default address of the mcp receiver's proxy.
const defaultProxyHost = "localhost:4321"

var unsafeRouteCharacters = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

// proxyRoute is one upstream of the suggested proxy configuration.
type proxyRoute struct {
	// key is the upstream's key and path, and serverName the entry's name.
	key, serverName string
	// url has no user or query, which the client keeps sending. hasQuery is true if the entry's URL has one.
	url      string
	hasQuery bool
}

// printProxyConfig prints the collector configuration that records servers, which are remote entries.
func (p printer) printProxyConfig(servers []clientconfig.Server) {
	routes := buildProxyRoutes(servers)
	if len(routes) == 0 {
		return
	}
	p.printLine("")
	p.printLine("To record the remote servers, save this as remote.yaml, add it to the collector's --config files, and")
	p.printLine("give each entry the URL in the comment. Put back any part of a URL that is masked here.")
	p.printLine("")
	for _, line := range []string{"receivers:", "  mcp:", "    ingest: {}", "    proxy:", "      upstreams:"} {
		p.printLine("%s", line)
	}
	for _, route := range routes {
		queryNote := ""
		if route.hasQuery {
			queryNote = ", with its present query"
		}
		p.printLine("        %s: # http://%s/%s%s", quoteYAML(route.key), defaultProxyHost, route.key, queryNote)
		p.printLine("          url: %s", quoteYAML(route.url))
		if route.serverName != route.key {
			p.printLine("          server_name: %s", quoteYAML(route.serverName))
		}
	}
}

// buildProxyRoutes returns one route for each distinct name and URL, except for entries that use the proxy already.
func buildProxyRoutes(servers []clientconfig.Server) []proxyRoute {
	var routes []proxyRoute
	urlByKey := map[string]string{}
	for _, server := range servers {
		route := proxyRoute{serverName: server.Name}
		route.url, _, route.hasQuery = strings.Cut(server.URL, "?")
		// A URL with a client's ${…} reference does not parse, and is printed as written.
		if parsed, err := endpoint.Parse(route.url); err == nil {
			if parsed.Host == defaultProxyHost {
				continue
			}
			parsed.User = nil
			route.url = parsed.String()
		}
		route.url = maskText(route.url)
		baseKey := cmp.Or(strings.Trim(unsafeRouteCharacters.ReplaceAllString(server.Name, "-"), "-"), "server")
		route.key = baseKey
		for suffix := 2; urlByKey[route.key] != "" && urlByKey[route.key] != route.url; suffix++ {
			route.key = baseKey + "-" + strconv.Itoa(suffix)
		}
		if urlByKey[route.key] == "" {
			urlByKey[route.key] = route.url
			routes = append(routes, route)
		}
	}
	return routes
}

// quoteYAML returns a YAML string in which the Collector expands no ${…} reference.
func quoteYAML(text string) rawjson.Value { return rawjson.Quote(strings.ReplaceAll(text, "$", "$$")) }
