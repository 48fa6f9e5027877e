package proxy

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

const (
	// resourceMetadataPath is the path of the OAuth protected resource metadata (RFC 9728).
	resourceMetadataPath     = "/.well-known/oauth-protected-resource"
	maxResourceMetadataBytes = 1 << 20
)

var resourceMetadataPattern = regexp.MustCompile(`(?i)(resource_metadata\s*=\s*")([^"]*)`)

// rewriteChallenges replaces the upstream's URL with the public URL in the resource_metadata parameter of each
// WWW-Authenticate challenge.
func (m urlMapper) rewriteChallenges(challenges []string) {
	for i, challenge := range challenges {
		if match := resourceMetadataPattern.FindStringSubmatchIndex(challenge); match != nil {
			challenges[i] = challenge[:match[4]] + m.toPublicURL(challenge[match[4]:match[5]], true) + challenge[match[5]:]
		}
	}
}

// rewriteResourceMetadata sets the metadata's resource to the public URL, because clients require it to match
// the URL that they connect to. Authorization server metadata is never modified: its issuer must not change.
func (x *exchange) rewriteResourceMetadata(response *http.Response) error {
	urls := x.getURLMapper()
	return x.editBody(response, maxResourceMetadataBytes, func(text string) (string, bool) {
		metadata, _ := rawjson.Parse(text)
		resource := metadata.Get("resource").Str()
		publicResource := urls.toPublicURL(resource, x.isMetadataOfUpstreamPath())
		if publicResource != resource {
			response.Header.Del("Etag")
			return string(metadata.With("resource", rawjson.Quote(publicResource))), true
		}
		if resourceURL, err := url.Parse(resource); err == nil && isSameAddress(resourceURL, urls.upstream) {
			x.proxy.link.GetLogger().Warn("The upstream's OAuth metadata has the upstream's URL as its resource, so client authorization through the proxy will fail; " +
				"set the server's resource to the proxy's URL, or set proxy::public_url")
		}
		return "", false
	}, nil)
}

// isMetadataOfUpstreamPath reports whether the client asked for the metadata of /NAME/PATH rather than of /NAME.
func (x *exchange) isMetadataOfUpstreamPath() bool {
	resourcePath, isWellKnown := strings.CutPrefix(x.request.URL.EscapedPath(), resourceMetadataPath)
	rest, _ := x.route.urls.cutPathPrefix(resourcePath)
	return isWellKnown && strings.Trim(rest, "/") != ""
}
