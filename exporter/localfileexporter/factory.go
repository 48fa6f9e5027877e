package localfileexporter

import (
	"context"
	"path/filepath"

	"github.com/open-telemetry/opentelemetry-collector-contrib/exporter/fileexporter"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/exporter"
	"go.opentelemetry.io/collector/exporter/exporterhelper"
	"go.opentelemetry.io/collector/exporter/xexporter"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/otelcolmcp/otelcol-mcp/internal/collector/sharedcomponent"
	"github.com/otelcolmcp/otelcol-mcp/internal/statedir"
)

// NewFactory returns the factory of the file exporter.
func NewFactory() exporter.Factory { return factory{fileexporter.NewFactory().(xexporter.Factory)} }

// factory delegates to the contrib factory unless isLocalFile is true.
type factory struct{ xexporter.Factory }

// writers holds one writer for each configuration, which all signals share.
var writers sharedcomponent.Map[*fileexporter.Config, *writer]

func (f factory) CreateLogs(ctx context.Context, set exporter.Settings, cfg component.Config) (exporter.Logs, error) {
	if !isLocalFile(cfg) {
		return f.Factory.CreateLogs(ctx, set, cfg)
	}
	consume, options := newConsumer(set, cfg, new(plog.JSONMarshaler).MarshalLogs)
	return exporterhelper.NewLogs(ctx, set, cfg, consume, options...)
}

func (f factory) CreateTraces(ctx context.Context, set exporter.Settings, cfg component.Config) (exporter.Traces, error) {
	if !isLocalFile(cfg) {
		return f.Factory.CreateTraces(ctx, set, cfg)
	}
	consume, options := newConsumer(set, cfg, new(ptrace.JSONMarshaler).MarshalTraces)
	return exporterhelper.NewTraces(ctx, set, cfg, consume, options...)
}

func (f factory) CreateMetrics(ctx context.Context, set exporter.Settings, cfg component.Config) (exporter.Metrics, error) {
	if !isLocalFile(cfg) {
		return f.Factory.CreateMetrics(ctx, set, cfg)
	}
	consume, options := newConsumer(set, cfg, new(pmetric.JSONMarshaler).MarshalMetrics)
	return exporterhelper.NewMetrics(ctx, set, cfg, consume, options...)
}

// newConsumer returns a function that writes each batch as one line, and the options for the writer's lifecycle.
func newConsumer[T any](set exporter.Settings, cfg component.Config, marshal func(T) ([]byte, error)) (func(context.Context, T) error, []exporterhelper.Option) {
	config := cfg.(*fileexporter.Config)
	handle, _ := writers.Get(config, func() (*writer, error) { return newWriter(config, set.Logger), nil })
	consume := func(_ context.Context, batch T) error {
		encoded, err := marshal(batch)
		if err != nil {
			return err
		}
		return handle.Unwrap().writeLine(append(encoded, '\n'))
	}
	return consume, []exporterhelper.Option{exporterhelper.WithStart(handle.Start), exporterhelper.WithShutdown(handle.Shutdown)}
}

// isLocalFile reports whether cfg describes one rotated JSON Lines file in the state directory. Files elsewhere
// may have readers that depend on the contrib exporter's file mode.
func isLocalFile(cfg component.Config) bool {
	config := cfg.(*fileexporter.Config)
	isPlainJSON := config.FormatType == "json" && config.Compression == "" && config.Encoding == nil
	isGrouped := config.GroupBy != nil && config.GroupBy.Enabled
	return isPlainJSON && !isGrouped && config.Rotation != nil && isInStateDirectory(config.Path)
}

func isInStateDirectory(path string) bool {
	stateDirectory, err := statedir.ResolvePath()
	if err != nil {
		return false
	}
	relativePath, err := filepath.Rel(stateDirectory, path)
	return err == nil && filepath.IsLocal(relativePath)
}
