package proxy

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/origin"
)

// wellKnownPattern splits a well-known path (RFC 8615) into the document and the path of the resource it describes.
var wellKnownPattern = regexp.MustCompile(`^(/\.well-known/[^/]+)(.*)`)

// urlMapper translates between client-facing URLs and the URLs of one upstream. The client-facing path is the path
// of public_url, then routePath, then the upstream's path. Paths are escaped unless stated otherwise.
type urlMapper struct {
	upstream *url.URL
	// public is nil unless public_url is set.
	public *url.URL
	// routePath is routeConfig.path, which is not escaped.
	routePath string
	// forwardedHost is the client's host if the upstream receives it, and may so use it in URLs of its own paths.
	forwardedHost string
}

// getPublicPath returns the path of public_url, without a trailing slash.
func (m urlMapper) getPublicPath() string {
	if m.public == nil {
		return ""
	}
	return strings.TrimSuffix(m.public.EscapedPath(), "/")
}

// getPathPrefix returns what precedes an upstream path in a client-facing path.
func (m urlMapper) getPathPrefix() string {
	return m.getPublicPath() + (&url.URL{Path: m.routePath}).EscapedPath()
}

// listUpstreamPaths returns the upstream path for the client's path, or nil if that belongs to another route. For a
// well-known document it adds the other paths at which an upstream may serve it, in order of preference.
func (m urlMapper) listUpstreamPaths(path string) []string {
	match := wellKnownPattern.FindStringSubmatch(path)
	if match == nil {
		rest, isInRoute := m.cutPathPrefix(path)
		if !isInRoute {
			return nil
		}
		return []string{m.resolveRoot(rest)}
	}
	document := match[1]
	rest, isInRoute := m.cutPathPrefix(match[2])
	switch {
	case !isInRoute:
		return nil
	case m.routePath == "":
		return []string{document + rest}
	}
	// A client's own fallback, the document without a resource path, identifies no route.
	return slices.Compact([]string{document + strings.TrimSuffix(m.resolveRoot(rest), "/"), path, document})
}

// resolveRoot maps the root of the route to the path of the upstream's URL.
func (m urlMapper) resolveRoot(path string) string {
	if path == "" || path == "/" {
		return cmp.Or(m.upstream.EscapedPath(), "/")
	}
	return path
}

// cutPathPrefix removes getPathPrefix from path. A load balancer may already have removed the path of public_url.
func (m urlMapper) cutPathPrefix(path string) (rest string, isInRoute bool) {
	belowPublicPath := trimSegments(path, m.getPublicPath())
	if belowPublicPath == "" && m.routePath != "" {
		return cutSegments(path, m.routePath) // the route may have the same path as public_url
	}
	return cutSegments(belowPublicPath, m.routePath)
}

// trimSegments removes prefix from path if it consists of whole segments.
func trimSegments(path, prefix string) string {
	if rest, ok := strings.CutPrefix(path, prefix); ok && (rest == "" || rest[0] == '/') {
		return rest
	}
	return path
}

// cutSegments removes the leading segments of path that equal unescapedPrefix. Clients differ in what they escape.
func cutSegments(path, unescapedPrefix string) (rest string, isFound bool) {
	const maxBytesPerCharacter = len("%2F")
	for end := len(unescapedPrefix); end <= min(len(path), maxBytesPerCharacter*len(unescapedPrefix)); end++ {
		if end > 0 && end < len(path) && path[end] != '/' {
			continue
		}
		if head, err := url.PathUnescape(path[:end]); err == nil && head == unescapedPrefix {
			return path[end:], true
		}
	}
	return "", false
}

func (m urlMapper) buildUpstreamURL(path, rawQuery string) *url.URL {
	decoded, _ := url.PathUnescape(path) // cannot fail: path comes from EscapedPath
	return &url.URL{Scheme: m.upstream.Scheme, Host: m.upstream.Host, Path: decoded, RawPath: path, RawQuery: rawQuery}
}

// toClientReference converts a URL reference of the upstream to one that resolves to the proxy. The result has
// no host, so it is valid for any host name that the client uses.
func (m urlMapper) toClientReference(reference *url.URL) string {
	if isRelativePath(reference) {
		return reference.String()
	}
	relative := *reference
	relative.Scheme = ""
	relative.User = nil
	relative.Host = ""
	rest := relative.String()
	// An upstream that is configured with its public URL has already added the prefix. Without a public path that
	// is ambiguous: the route /mcp may lead to an upstream path /mcp.
	if m.getPublicPath() != "" {
		rest = trimSegments(rest, m.getPathPrefix())
	}
	rest = m.getPathPrefix() + rest
	if strings.HasPrefix(rest, "//") {
		return "/." + rest // a leading "//" would be parsed as a host
	}
	return "/" + strings.TrimPrefix(rest, "/")
}

func isRelativePath(reference *url.URL) bool {
	return reference.Host == "" && !strings.HasPrefix(reference.Path, "/")
}

// isUpstreamLocation reports whether location, a redirect's target, is a path of the upstream.
func (m urlMapper) isUpstreamLocation(location *url.URL) bool {
	switch {
	case location.Host == "":
		return location.Scheme == ""
	case m.hasForwardedHost(location):
		// A redirect of a plain upstream to HTTPS keeps its scheme, if its path needs no prefix.
		return location.Scheme == m.upstream.Scheme || m.routePath != ""
	}
	return isSameAddress(location, m.upstream)
}

func (m urlMapper) hasForwardedHost(target *url.URL) bool {
	return m.forwardedHost != "" && strings.EqualFold(target.Host, m.forwardedHost)
}

// toPublicURL returns the client-facing URL for text if it is an upstream URL, and otherwise text. If the upstream
// has a route and the URL is its configured one, the result is the route's root unless keepsPath is true.
func (m urlMapper) toPublicURL(text string, keepsPath bool) string {
	target, err := url.Parse(text)
	if err != nil {
		return text
	}
	publicOrigin := m.public
	switch {
	case m.hasForwardedHost(target) && m.listUpstreamPaths(target.EscapedPath()) == nil:
		publicOrigin = cmp.Or(m.public, target)
	case m.public == nil || !isSameAddress(target, m.upstream):
		return text
	}
	rest := strings.TrimPrefix(text[len(target.Scheme+"://"):], target.Host)
	isConfiguredURL := strings.TrimSuffix(rest, "/") == strings.TrimSuffix(m.upstream.EscapedPath(), "/")
	if m.routePath != "" && isConfiguredURL && !keepsPath {
		rest = ""
	}
	return publicOrigin.Scheme + "://" + publicOrigin.Host + m.getPathPrefix() + rest
}

// isSameAddress compares host and port. All loopback and unspecified addresses are equal.
func isSameAddress(a, b *url.URL) bool {
	isLocal := func(host string) bool { return origin.IsLoopback(host) || host == "0.0.0.0" || host == "::" }
	hostA := origin.NormalizeHost(a.Host)
	hostB := origin.NormalizeHost(b.Host)
	return getPort(a) == getPort(b) && (hostA == hostB || isLocal(hostA) && isLocal(hostB))
}

func getPort(u *url.URL) string {
	if u.Scheme == "https" {
		return cmp.Or(u.Port(), "443")
	}
	return cmp.Or(u.Port(), "80")
}
