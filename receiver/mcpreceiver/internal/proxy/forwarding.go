package proxy

import (
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
)

var forwardedProtoPattern = regexp.MustCompile(`(?i)\bproto="?http\b"?`)

// rewriteRequest converts out, a copy of the client's request, to the upstream request.
func (x *exchange) rewriteRequest(out *http.Request) {
	in := x.request
	out.URL = x.target
	out.Host = ""
	if x.route.cfg.preserveHost {
		out.Host = in.Host
	}
	for _, name := range [...]string{"Forwarded", "X-Forwarded-Host", "X-Forwarded-Proto"} {
		if values, ok := in.Header[name]; ok {
			out.Header[name] = values
		}
	}
	if x.target.Scheme == "https" {
		markForwardedAsHTTPS(out.Header)
	}
	if clientIP, _, err := net.SplitHostPort(in.RemoteAddr); err == nil {
		out.Header.Set("X-Forwarded-For", strings.Join(append(in.Header.Values("X-Forwarded-For"), clientIP), ", "))
	}
	restrictAcceptEncoding(out.Header, x.route.isEditing)
	if x.upstreamBody != nil {
		out.Body = x.upstreamBody
		out.ContentLength = x.upstreamBodyLength
	}
	if x.isBodyEdited {
		out.TransferEncoding = nil
		out.Header.Del(headerContentEncoding)
	}
}

// markForwardedAsHTTPS corrects the headers in which an ingress reports plain HTTP. An HTTPS upstream would
// redirect such a request to its own URL, which the proxy maps back to the same request.
func markForwardedAsHTTPS(header http.Header) {
	for _, name := range [...]string{"X-Forwarded-Proto", "X-Forwarded-Protocol", "X-Forwarded-Scheme", "X-Scheme", "X-Url-Scheme"} {
		if value := header.Get(name); value != "" && value != "https" {
			header.Set(name, "https")
			header.Del("X-Forwarded-Port")
		}
	}
	if header.Get("X-Forwarded-Ssl") != "" {
		header.Set("X-Forwarded-Ssl", "on")
	}
	if forwarded := header.Values("Forwarded"); len(forwarded) > 0 {
		header.Set("Forwarded", forwardedProtoPattern.ReplaceAllString(strings.Join(forwarded, ", "), "proto=https"))
	}
}

// getURLMapper returns the route's urlMapper, with the host that this request passes to the upstream.
func (x *exchange) getURLMapper() urlMapper {
	urls := x.route.urls
	urls.forwardedHost = x.request.Header.Get("X-Forwarded-Host")
	if urls.forwardedHost == "" && x.route.cfg.preserveHost {
		urls.forwardedHost = x.request.Host
	}
	return urls
}

// rewriteLocation returns the client-facing value of the upstream's Location header.
func (x *exchange) rewriteLocation(location string) string {
	reference, err := url.Parse(location)
	if err != nil || !x.getURLMapper().isUpstreamLocation(reference) {
		return location
	}
	return x.toClientReference(reference)
}

// toClientReference is urlMapper.toClientReference for a reference in the response to this request.
func (x *exchange) toClientReference(reference *url.URL) string {
	hasMappedPath := x.route.cfg.path != "" || x.request.URL.Path != x.target.Path
	if hasMappedPath && isRelativePath(reference) {
		reference = x.target.ResolveReference(reference) // the client would resolve it against another path
	}
	return x.route.urls.toClientReference(reference)
}

// exchangeTransport sends a request through the transport of its route.
type exchangeTransport struct{}

func (exchangeTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	x := getExchange(request)
	transport := x.route.transport.Load()
	response, err := transport.RoundTrip(request)
	for _, path := range x.fallbackPaths {
		if err != nil || !isMissingDocument(response) {
			break
		}
		_ = response.Body.Close()
		request = request.Clone(request.Context())
		request.URL = x.route.urls.buildUpstreamURL(path, request.URL.RawQuery)
		response, err = transport.RoundTrip(request)
	}
	return response, err
}

// isMissingDocument includes 401, which is the response to an unknown path on a server that requires a token.
func isMissingDocument(response *http.Response) bool {
	isBodylessGet := response.Request.Method == http.MethodGet && response.Request.Body == nil
	return isBodylessGet && (response.StatusCode == http.StatusNotFound || response.StatusCode == http.StatusUnauthorized)
}
