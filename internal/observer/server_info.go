package observer

import (
	"cmp"
	"hash/maphash"
	"strings"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/injector"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpmessage"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpspec"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

const (
	maxServers = 256
	// maxServerInfoVariants is the number of distinct server info events remembered for each server.
	maxServerInfoVariants = 64
	// serverInfoInterval is the minimum interval between identical server info events, as in the SDKs.
	serverInfoInterval = time.Hour
)

var hashSeed = maphash.MakeSeed()

// serverState holds what all connections have observed of one server.
type serverState struct {
	info         peerInfo
	instructions string
	sdkSignature injector.SDKSignature
	// continuesAfterEmptyCursor reports that the server has answered an empty nextCursor with a further page.
	continuesAfterEmptyCursor bool
	// lacksToolsCapability reports that the server declared its capabilities, and not "tools".
	lacksToolsCapability bool
	// definitions holds the array of the last complete listing, by list method.
	definitions map[string]rawjson.Value
	// emittedAt holds the last emission time of each server info event, by content hash.
	emittedAt *simplelru.LRU[uint64, time.Time]
}

func (s *serverState) hasToolListing() bool { return s.definitions[mcpspec.MethodListTools] != "" }

// getServerState returns the state of the connection's server, creating it if necessary.
func (c *Connection) getServerState() *serverState {
	server, ok := c.observer.servers.Get(c.serverKey)
	if !ok {
		server = &serverState{definitions: map[string]rawjson.Value{}, emittedAt: newLRU[uint64, time.Time](maxServerInfoVariants)}
		c.observer.servers.Add(c.serverKey, server)
	}
	return server
}

// resolveServerInfo returns the serverInfo of this connection, or otherwise of another connection to
// the same server.
func (c *Connection) resolveServerInfo() peerInfo {
	info := c.server
	server, ok := c.observer.servers.Get(c.serverKey)
	if ok && info.name == "" {
		info = server.info
	}
	if info.name == "" {
		info = cmp.Or(c.loadStoredInfo(), info)
	}
	return info
}

// identifyServer sets the server's name and version on e.
func (c *Connection) identifyServer(e *event.Event) {
	config := &c.observer.config
	info := c.resolveServerInfo()
	e.ServerName = cmp.Or(config.Name, info.name, config.ServerName)
	e.ServerVersion = info.version
	e.Hints.Attributes = setPair(e.Hints.Attributes, event.AttrReportedServerName, info.name)
}

func isHandshakeMethod(method string) bool {
	return method == mcpspec.MethodInitialize || method == mcpspec.MethodDiscover
}

// recordServerInfo stores the server details that result contains.
func (c *Connection) recordServerInfo(method string, result *mcpmessage.Result) {
	info := result.Meta.Get(mcpspec.MetaServerInfo)
	if isHandshakeMethod(method) {
		info = cmp.Or(info, result.Text.Get("serverInfo"))
		server := c.getServerState()
		server.instructions = strings.Clone(mcpmessage.TruncateString(result.Text.Get("instructions").Str(), maxListingBytes))
		server.lacksToolsCapability = result.Text.Get("capabilities", "tools") == ""
	}
	if method == mcpspec.MethodInitialize {
		c.protocolVersion = mcpmessage.TruncateName(result.Text.Get("protocolVersion").Str())
	}
	if info != "" {
		c.server = parsePeerInfo(info)
		c.getServerState().info = c.server
		c.storeServerInfo()
	}
}

// serverInfoMethods are the listings that follow the tools in a server info event, in member order.
var serverInfoMethods = [...]string{mcpspec.MethodListResources, mcpspec.MethodListResourceTemplates, mcpspec.MethodListPrompts}

// encodeFeatures returns the "features" member of a server info event.
func (s *serverState) encodeFeatures() rawjson.Value {
	var features rawjson.Builder
	features.AddRaw("tools", cmp.Or(s.definitions[mcpspec.MethodListTools], "[]"))
	for _, method := range serverInfoMethods {
		listing, _ := mcpspec.LookupListing(method)
		features.AddRaw(listing.ResultKey, s.definitions[method])
	}
	return features.Build()
}

// emitServerInfo emits a server info event, unless an identical one was emitted within serverInfoInterval.
func (c *Connection) emitServerInfo(at time.Time) {
	server := c.getServerState()
	if !server.hasToolListing() && !server.lacksToolsCapability {
		return // an empty array would report that the server's tools were removed
	}
	info := c.resolveServerInfo()
	features := server.encodeFeatures()
	contentHash := maphash.Comparable(hashSeed, [...]string{info.name, info.version, server.instructions, string(features)})
	lastEmittedAt, ok := server.emittedAt.Get(contentHash)
	if ok && at.Sub(lastEmittedAt) < serverInfoInterval {
		return
	}
	server.emittedAt.Add(contentHash, at)
	e := &event.Event{
		ID:        event.NewID(at),
		ProjectID: c.observer.config.ProjectID,
		Type:      event.TypeServerInfo,
		Time:      at,
		UnknownFields: []event.Field{
			{Key: "server_title", Value: rawjson.Quote(info.title)},
			{Key: "instructions", Value: rawjson.Quote(server.instructions)},
			{Key: "features", Value: features},
		},
		Hints: event.Hints{OTLPOnly: c.isServerInfoReportedBySDK()},
	}
	c.identifyServer(e)
	c.observer.emitEvent(e)
}
