package mcpreceiver

import (
	"context"
	"fmt"
	"reflect"
	"sync"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/receiver"

	"github.com/otelcolmcp/otelcol-mcp/internal/collector/logsampler"
	"github.com/otelcolmcp/otelcol-mcp/internal/collector/reload"
	"github.com/otelcolmcp/otelcol-mcp/receiver/mcpreceiver/internal/downstream"
	"github.com/otelcolmcp/otelcol-mcp/receiver/mcpreceiver/internal/ingest"
	"github.com/otelcolmcp/otelcol-mcp/receiver/mcpreceiver/internal/metadata"
	"github.com/otelcolmcp/otelcol-mcp/receiver/mcpreceiver/internal/proxy"
)

// The names of the servers, which are their configuration sections.
const (
	serverIngest = "ingest"
	serverProxy  = "proxy"
)

// mcpReceiver runs the servers of one configuration, for both signals.
type mcpReceiver struct {
	settings  receiver.Settings
	telemetry *metadata.TelemetryBuilder
	pipelines *pipelines

	servers []*server
	// retiredServers belong to the previous configuration, whose settings a reload has changed or removed.
	retiredServers []*server
	// stopGroup counts the servers that are stopping.
	stopGroup sync.WaitGroup
}

func newReceiver(set receiver.Settings, cfg *Config) (*mcpReceiver, error) {
	telemetry, err := metadata.NewTelemetryBuilder(set.TelemetrySettings)
	if err != nil {
		return nil, err
	}
	next, err := newPipelines(set, cfg, telemetry)
	if err != nil {
		return nil, err
	}
	r := &mcpReceiver{settings: set, telemetry: telemetry, pipelines: next, servers: newServers(cfg)}
	previousServers, _ := reload.Take(set.ID.String()).(retainedServers)
	for _, previous := range previousServers {
		r.reuseOrRetire(previous)
	}
	return r, nil
}

func newServers(cfg *Config) (servers []*server) {
	if section := cfg.Ingest.Get(); section != nil {
		newService := func(link *downstream.Link) (service, error) { return ingest.NewHandler(section, link), nil }
		servers = append(servers, &server{serverSpec: serverSpec{serverIngest, section, section.Server, newService}})
	}
	if section := cfg.Proxy.Get(); section != nil {
		newService := func(link *downstream.Link) (service, error) {
			p, err := proxy.New(section, link)
			if err != nil {
				return nil, err
			}
			return p, nil
		}
		servers = append(servers, &server{serverSpec: serverSpec{serverProxy, section, section.Server, newService}})
	}
	return servers
}

// reuseOrRetire handles a server of the previous configuration. It runs before any receiver starts, so that
// another receiver can bind an address that this one no longer uses.
func (r *mcpReceiver) reuseOrRetire(previous *server) {
	isAddressReused := false
	for i, current := range r.servers {
		if reflect.DeepEqual(current.section, previous.section) {
			r.servers[i] = previous
			return
		}
		isAddressReused = isAddressReused || current.httpConfig.NetAddr.Endpoint == previous.httpConfig.NetAddr.Endpoint
	}
	if !isAddressReused {
		previous.closeListener()
	}
	r.retiredServers = append(r.retiredServers, previous)
}

func (r *mcpReceiver) Start(ctx context.Context, host component.Host) error {
	firstShutdownTime.Store(nil)
	// Every receiver of this configuration has been created, and has taken its servers.
	reload.ReleaseUnused(func(string) bool { return false })
	for _, retired := range r.retiredServers {
		r.attachPipelines(retired)
		retired.closeListener()
		r.stopGroup.Go(func() { retired.stop(context.WithoutCancel(ctx), newShutdownDeadlines(time.Now())) })
	}
	r.retiredServers = nil
	for _, s := range r.servers {
		r.attachPipelines(s)
		if err := s.start(ctx, host, r.settings.TelemetrySettings); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
	}
	return nil
}

func (r *mcpReceiver) attachPipelines(s *server) {
	consume := r.pipelines.consume
	if s.name == serverProxy {
		consume = r.pipelines.consumeWithoutSync
	}
	s.link.Attach(downstream.Target{Consume: consume, Telemetry: r.telemetry, Logger: logsampler.NewLogger(r.settings.Logger)})
}

func (r *mcpReceiver) Shutdown(ctx context.Context) error {
	deadlines := getSharedShutdownDeadlines()
	isRetained := reload.IsInProgress() && r.isListening()
	for _, s := range r.servers {
		r.stopGroup.Go(func() {
			if isRetained {
				detachCtx, cancel := context.WithDeadline(ctx, deadlines.drain)
				defer cancel()
				s.link.Detach(detachCtx)
			} else {
				s.stop(ctx, deadlines)
			}
		})
	}
	r.stopGroup.Wait()
	if isRetained {
		reload.Retain(r.settings.ID.String(), retainedServers(r.servers))
	}
	r.telemetry.Shutdown()
	return nil
}

// isListening is false if Start failed or was not called.
func (r *mcpReceiver) isListening() bool {
	for _, s := range r.servers {
		if s.listener == nil {
			return false
		}
	}
	return true
}

// retainedServers keep serving between two configurations.
type retainedServers []*server

// Release implements reload.Resource.
func (servers retainedServers) Release() {
	for _, s := range servers {
		s.closeListener()
		go s.stop(context.Background(), newShutdownDeadlines(time.Now()))
	}
}
