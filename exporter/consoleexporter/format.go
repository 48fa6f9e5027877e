package consoleexporter

import (
	"strconv"
	"time"
	"unicode"
	"unicode/utf8"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otelcolmcp/otelcol-mcp/internal/collector/otelmap"
	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson/truncate"
)

// Truncation limits for the fields of a line: names, and free text such as arguments.
const (
	maxNameBytes = 80
	maxTextBytes = 200
)

// appendLine appends a one-line summary of record. For a record that is not an event, it appends the severity and
// body.
func appendLine(line []byte, resource pcommon.Resource, record plog.LogRecord) []byte {
	appendField := func(label, text string, limitBytes int) {
		if text != "" {
			line = append(line, ' ')
			line = append(line, label...)
			line = appendEscaped(line, text, limitBytes)
		}
	}
	attributes := record.Attributes()
	line = record.Timestamp().AsTime().Local().AppendFormat(line, time.TimeOnly)
	appendField("", otelmap.GetText(resource.Attributes(), event.AttrServerName), maxNameBytes)
	eventType := otelmap.GetText(attributes, event.AttrEventType)
	if eventType == "" {
		appendField("", record.SeverityText(), maxNameBytes)
		appendField("", record.Body().AsString(), 2*maxTextBytes)
		return append(line, '\n')
	}
	body := rawjson.Value(record.Body().Str())
	if eventType == event.TypeOutput {
		appendField("", otelmap.GetText(attributes, event.AttrOutputStream)+":", maxNameBytes)
		appendField("", body.Get("parameters", "text").Str(), 2*maxTextBytes)
		return append(line, '\n')
	}
	appendField("", otelmap.GetText(attributes, event.AttrMethod, event.AttrEventType), maxNameBytes)
	appendField("", otelmap.GetText(attributes, event.AttrToolName, event.AttrPromptName, event.AttrResourceURI, event.AttrResourceName), maxNameBytes)
	if duration, ok := attributes.Get(event.AttrDuration); ok {
		line = append(line, ' ')
		// The accessor that does not match the attribute's type returns 0.
		line = strconv.AppendInt(line, duration.Int()+int64(duration.Double()), 10)
		line = append(line, "ms"...)
	}
	appendField("client=", otelmap.GetText(attributes, event.AttrClientName), maxNameBytes)
	call := (&event.Event{Parameters: body.Get("parameters")}).ParseCall()
	appendField("arguments=", string(call.Params.Get("arguments")), maxTextBytes)
	appendField("intent=", otelmap.GetText(attributes, event.AttrUserIntent), maxTextBytes)
	if otelmap.GetText(attributes, event.AttrIsError) == "true" {
		appendField("", "FAILED", maxNameBytes)
		appendField("", (&event.Event{Error: body.Get("error")}).GetErrorMessage(), maxTextBytes)
	}
	return append(line, '\n')
}

// appendEscaped appends text, truncated after limitBytes. It escapes non-printable characters, which a terminal would
// otherwise interpret or hide.
func appendEscaped(line []byte, text string, limitBytes int) []byte {
	for i, r := range text {
		switch {
		case i >= limitBytes:
			return append(line, truncate.Ellipsis...)
		case unicode.IsPrint(r):
			line = utf8.AppendRune(line, r)
		default:
			quoted := strconv.QuoteRuneToASCII(r)
			line = append(line, quoted[1:len(quoted)-1]...)
		}
	}
	return line
}
