package observer

// Identity is the name and version that a server reported.
type Identity struct {
	Name    string `json:"name"`
	Version string `json:"version,omitempty"`
}

// IdentityStore keeps the identities of servers for a later Observer. server is a ConnectionInfo.Server. The
// methods must not block or call the Observer.
type IdentityStore interface {
	// LoadIdentity returns the zero Identity for an unknown server.
	LoadIdentity(server string) Identity
	StoreIdentity(server string, identity Identity)
}

// loadStoredInfo returns the server's entry in Config.IdentityStore, if any.
func (c *Connection) loadStoredInfo() peerInfo {
	store := c.observer.config.IdentityStore
	if store == nil {
		return peerInfo{}
	}
	identity := store.LoadIdentity(c.serverKey)
	return peerInfo{name: identity.Name, version: identity.Version}
}

func (c *Connection) storeServerInfo() {
	store := c.observer.config.IdentityStore
	if store != nil && c.server.name != "" {
		store.StoreIdentity(c.serverKey, Identity{Name: c.server.name, Version: c.server.version})
	}
}
