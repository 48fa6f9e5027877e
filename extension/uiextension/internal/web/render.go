package web

import (
	"bytes"
	"embed"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"html/template"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/otelcolmcp/otelcol-mcp/internal/guard"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/store"
)

//go:embed templates
var templateFiles embed.FS

// formatFuncs are the template functions that do not depend on the request.
var formatFuncs = template.FuncMap{
	"renderText": renderText, "escapeInvisible": guard.EscapeInvisible,
	"formatCount": formatCount, "formatQuantity": formatQuantity, "formatPercent": formatPercent,
	"formatMilliseconds": formatMilliseconds, "formatElapsed": formatElapsed, "formatTime": formatTime, "formatClock": formatClock,
	"formatEventType": formatEventType, "formatQualifiedName": formatQualifiedName, "formatRuleTitle": formatRuleTitle,
	"formatFindingLocation": formatFindingLocation, "formatEventURL": formatEventURL,
	"classifyDestination": classifyDestination, "convertTime": store.NewTime,
	"formatInt":        func(number int64) string { return strconv.FormatInt(number, 10) },
	"formatBytes":      func(byteCount int64) string { return humanize.IBytes(uint64(byteCount)) },
	"formatDefinition": func(definition jsontext.Value) string { return formatJSON(rawjson.Value(definition)) },
	"getTimeZone":      func() string { return time.Now().Format("MST") },
	"addInts":          func(a, b int) int { return a + b },
}

// buildRequestFuncs returns the template functions that depend on r, which is nil while templates are parsed.
func buildRequestFuncs(r *request) template.FuncMap {
	return template.FuncMap{
		"formatViewURL": r.formatViewURL, "formatVariantURL": r.formatVariantURL, "formatSearchURL": r.formatSearchURL,
		"formatToolURL": r.formatToolURL, "getRangeQuery": r.getRangeQuery, "buildRangePicker": r.buildRangePicker,
		"listNavigationLinks": r.listNavigationLinks, "isStoreEmpty": r.isStoreEmpty,
		"getParameter": func(name string) string { return r.query.Get(name) },
		"getIngestURL": func() string { return *r.handler.ingestURL.Load() },
	}
}

// getTemplates returns each page with the layout and the shared parts. They are cloned for each request, and never
// executed themselves.
var getTemplates = sync.OnceValue(func() map[string]*template.Template {
	base := template.New("layout.html").Funcs(formatFuncs).Funcs(buildRequestFuncs(nil))
	template.Must(base.ParseFS(templateFiles, "templates/layout.html", "templates/part_*.html"))
	pages := map[string]*template.Template{}
	for _, name := range []string{"overview", "sessions", "session", "tools", "tool", "security", "search", "delivery", "error"} {
		pages[name] = template.Must(template.Must(base.Clone()).ParseFS(templateFiles, "templates/"+name+".html"))
	}
	return pages
})

func writePage[Data any](w http.ResponseWriter, r *request, status int, templateName string, data Data) error {
	page, err := getTemplates()[templateName].Clone()
	if err != nil {
		return err
	}
	var body bytes.Buffer
	if err := page.Funcs(buildRequestFuncs(r)).Execute(&body, data); err != nil {
		return err
	}
	writeResponse(w, status, "text/html; charset=utf-8", body.Bytes())
	return nil
}

func writeJSON[Data any](w http.ResponseWriter, status int, data Data) error {
	body, err := json.Marshal(data, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	if err != nil {
		return err
	}
	writeResponse(w, status, "application/json", append(body, '\n'))
	return nil
}

func writeResponse(w http.ResponseWriter, status int, contentType string, body []byte) {
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(status)
	_, _ = w.Write(body) //nolint:gosec // body is escaped HTML or JSON; Write fails only if the client has left
}

type navigationLink struct {
	Label, URL string
	IsCurrent  bool
}

// navigationSections lists each section's label and path, and the other path prefix that belongs to it.
var navigationSections = []struct{ label, path, otherPrefix string }{
	{"Overview", "/", ""}, {"Sessions", "/sessions", "/events/"}, {"Tools", "/tools", "/tool"},
	{"Security", "/security", ""}, {"Search", "/search", ""}, {"Delivery", "/delivery", ""},
}

func (r *request) listNavigationLinks() (links []navigationLink) {
	path := r.URL.Path
	for _, section := range navigationSections {
		isBelow := strings.HasPrefix(path, section.path+"/") || (section.otherPrefix != "" && strings.HasPrefix(path, section.otherPrefix))
		links = append(links, navigationLink{section.label, r.formatViewURL(section.path), path == section.path || isBelow})
	}
	return links
}

func (r *request) isStoreEmpty() (bool, error) {
	status, err := r.store.GetStatus(r.Context())
	return status.EventCount == 0, err
}
