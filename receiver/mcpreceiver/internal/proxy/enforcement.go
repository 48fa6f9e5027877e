package proxy

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/otelcolmcp/otelcol-mcp/internal/enforcer"
	"github.com/otelcolmcp/otelcol-mcp/internal/observer"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

var errUncheckedResponse = errors.New("enforce cannot check the response: it is not JSON-RPC, or exceeds the size or memory limit")

// newEnforcer returns nil if cfg does not enable enforcement.
func (p *Proxy) newEnforcer(cfg *routeConfig, upstream *url.URL) *enforcer.Enforcer {
	if cfg.Enforce == nil || !*cfg.Enforce {
		return nil
	}
	return enforcer.New(enforcer.Config{
		ServerName: cmp.Or(cfg.ServerName, upstream.Host+strings.TrimSuffix(upstream.Path, "/")),
		PinsFile:   cfg.PinsFile,
		AllowTools: cfg.AllowTools,
		DenyTools:  cfg.DenyTools,
		OnError:    func(err error) { p.link.GetLogger().Error("Enforcement cannot use its pins", zap.Error(err)) },
	})
}

// mayHoldRequest reports whether a server could read a JSON-RPC request from body, regardless of the request's
// method, path and Content-Type. It is false for OAuth's forms and client registrations.
func mayHoldRequest(body string) bool {
	value, err := rawjson.Parse(body)
	if err != nil || value.Kind() != rawjson.Object {
		return strings.Contains(body, "{")
	}
	for key := range value.Members() {
		if strings.EqualFold(key, "method") {
			return true
		}
	}
	return false
}

// enforceResponse replaces the body of response with its checked messages. An error makes the response a 502.
func (x *exchange) enforceResponse(response *http.Response, encoding string, isEventStream bool) error {
	if !canDecode(encoding) {
		return fmt.Errorf("enforce requires a Content-Encoding of gzip, deflate or identity, got %.20q", encoding)
	}
	if encoding != "" {
		response.Body = decodeBody(response.Body, encoding)
		removeBodyHeaders(response)
	}
	format := formatUndecided
	if x.request.Method != http.MethodGet && x.status == http.StatusOK { // a GET stream may stay idle after its headers
		response.Body, format = sniffBody(response.Body)
	}
	// A client that trusts the label reads events from a body that starts as JSON, but Edit rejects such a body.
	if format == formatEventStream || isEventStream && format != formatJSON {
		removeBodyHeaders(response)
		response.Body = x.newEnforcedStream(response.Body)
		return nil
	}
	var uncheckedErr error
	err := x.editBody(response, x.route.observer.GetMaxMessageBytes(), func(text string) (string, bool) {
		if !strings.Contains(text, "{") {
			return "", false // an acknowledgement or an error page
		}
		action, isChanged := x.processServerMessage(&observer.Message{From: observer.Server, Text: text, At: time.Now()})
		isDropped := isChanged && len(action.Forward) == 0
		if isDropped && x.status < http.StatusMultipleChoices {
			uncheckedErr = errUncheckedResponse
		}
		return action.GetForwardText(), isChanged && !isDropped
	}, func() { uncheckedErr = errUncheckedResponse })
	return cmp.Or(err, uncheckedErr)
}
