package web

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/store"
)

// formatURL returns path with query, in which pairs, alternating names and values, replace the existing values.
func formatURL(path string, query url.Values, pairs ...string) string {
	merged := url.Values{}
	maps.Copy(merged, query)
	for pair := range slices.Chunk(pairs, 2) {
		merged.Set(pair[0], pair[1])
	}
	// The path of an error page comes from the request, and must not name another host.
	path = "/" + strings.TrimLeft(path, "/")
	if len(merged) == 0 {
		return path
	}
	return path + "?" + merged.Encode()
}

func (r *request) copyQuery(excludedNames ...string) url.Values {
	query := maps.Clone(r.query)
	maps.DeleteFunc(query, func(name string, _ []string) bool { return slices.Contains(excludedNames, name) })
	return query
}

// getRangeQuery returns the parameters that a link to another view keeps.
func (r *request) getRangeQuery() url.Values {
	query := maps.Clone(r.query)
	maps.DeleteFunc(query, func(name string, values []string) bool {
		return !slices.Contains(rangeParameters, name) || values[0] == ""
	})
	return query
}

// formatViewURL returns the URL of another view in the same time range.
func (r *request) formatViewURL(path string, pairs ...string) string {
	return formatURL(path, r.getRangeQuery(), pairs...)
}

// formatVariantURL returns the URL of the current view with one parameter changed, and without excludedNames.
func (r *request) formatVariantURL(name, value string, excludedNames ...string) string {
	return formatURL(r.URL.EscapedPath(), r.copyQuery(excludedNames...), name, value)
}

// formatSearchURL returns the URL of a search for filters, which alternate names and values.
func (r *request) formatSearchURL(filters ...string) string {
	var parts []string
	for filter := range slices.Chunk(filters, 2) {
		if filter[1] != "" && filter[1] != store.OtherName {
			parts = append(parts, store.FormatFilter(filter[0], filter[1]))
		}
	}
	return r.formatViewURL("/search", "q", strings.Join(parts, " "))
}

func (r *request) formatToolURL(server, name string) string {
	return r.formatViewURL("/tool", "server", server, "name", name)
}

// formatEventURL has no time range, so that the event appears in its whole session.
func formatEventURL(sequence int64) string { return "/events/" + strconv.FormatInt(sequence, 10) }
