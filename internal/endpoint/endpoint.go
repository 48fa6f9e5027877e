// Package endpoint parses the HTTP URLs that users configure.
package endpoint

import (
	"errors"
	"net/url"
	"strings"
)

// ErrInvalid does not quote the URL, which may hold a credential.
var ErrInvalid = errors.New("must be a URL that starts with http:// or https:// and has a host")

// Parse returns the absolute http or https URL in text, ignoring surrounding white space.
func Parse(text string) (*url.URL, error) {
	parsed, err := url.Parse(strings.TrimSpace(text))
	if err != nil {
		return nil, ErrInvalid
	}
	isHTTP := parsed.Scheme == "http" || parsed.Scheme == "https"
	if !isHTTP || parsed.Hostname() == "" {
		return nil, ErrInvalid
	}
	return parsed, nil
}

// ParseBase is Parse for the base URL of an API. It removes trailing slashes, and operationPath if the
// user gave the full URL of that operation.
func ParseBase(text, operationPath string) (*url.URL, error) {
	base, err := Parse(text)
	if err != nil {
		return nil, err
	}
	path := strings.TrimSuffix(strings.TrimRight(base.Path, "/"), strings.TrimRight(operationPath, "/"))
	base.Path = strings.TrimRight(path, "/")
	return base, nil
}
