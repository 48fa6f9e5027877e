package installer

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/clientconfig"
	"github.com/otelcolmcp/otelcol-mcp/internal/statedir"
	"github.com/otelcolmcp/otelcol-mcp/internal/stdioproxy"
	"github.com/otelcolmcp/otelcol-mcp/internal/stdioproxy/activity"
	"github.com/otelcolmcp/otelcol-mcp/internal/stdioproxy/spool"
)

const probeTimeout = 5 * time.Second

// DoctorRequest holds the parameters of Diagnose.
type DoctorRequest struct {
	// Paths are the configuration files. If it is empty, the known clients' files are used.
	Paths          []string
	ExecutablePath string
	// Collector comes from doctor's own options. It is checked if IsCollectorExplicit, or if no server is wrapped.
	Collector           stdioproxy.CollectorConfig
	IsCollectorExplicit bool
	// ParseWrapperOptions returns the configuration with which a wrapped entry runs.
	ParseWrapperOptions func(options []string, environment map[string]string) (stdioproxy.Config, error)
	Output              io.Writer
}

// doctor is one run of Diagnose.
type doctor struct {
	DoctorRequest
	printer
	// collectors holds the collectors of the wrapped entries, by destination.
	collectors map[string]stdioproxy.CollectorConfig
	// unclaimedActivity holds the servers that have reported, less those whose entry has been printed.
	activityByName, unclaimedActivity map[string]activity.Server
	hasProblem                        bool
}

// Diagnose prints the state of the servers, their collectors and the spool, with a remedy for each
// problem. It changes nothing, and returns ErrIncomplete if it found a problem.
func Diagnose(request DoctorRequest) error {
	d := &doctor{DoctorRequest: request, printer: printer{request.Output}, collectors: map[string]stdioproxy.CollectorConfig{}}
	d.checkServers()
	d.checkCollectors()
	d.checkSpools()
	if d.hasProblem {
		return ErrIncomplete
	}
	return nil
}

func (d *doctor) reportProblem(format string, args ...any) {
	d.printLine(format, args...)
	d.hasProblem = true
}

func (d *doctor) checkServers() {
	d.printLine("Servers")
	reportedServers, err := activity.ListServers()
	if err != nil {
		d.reportProblem("  cannot read when servers last reported: %v", err)
	}
	d.activityByName = map[string]activity.Server{}
	for _, server := range reportedServers {
		d.activityByName[server.Name] = server
	}
	d.unclaimedActivity = maps.Clone(d.activityByName)

	for _, path := range selectFiles(d.Paths, d.printer) {
		d.printLine("  %s", path)
		file, err := clientconfig.Load(path)
		if err != nil {
			d.reportProblem("    error: %s; repair the file", formatError(err))
			continue
		}
		if len(file.Servers) == 0 {
			d.printLine("    no servers")
		}
		for _, server := range file.Servers {
			d.checkServer(server)
		}
	}
	if len(d.unclaimedActivity) > 0 {
		d.printLine("  Other names that have reported")
	}
	for _, name := range slices.Sorted(maps.Keys(d.unclaimedActivity)) {
		d.printLine("    %s: %s", name, formatActivity(d.unclaimedActivity[name]))
	}
}

func (d *doctor) checkServer(server clientconfig.Server) {
	label := formatServerLabel(server)
	wrapper, _, isWrapped := server.SplitWrapper(d.ExecutablePath)
	switch {
	case server.Err != nil:
		d.printLine("    %s: not wrapped: %v", label, server.Err)
		return
	case server.URL != "":
		d.printLine("    %s: remote; `mcptap install --dry-run` prints the proxy configuration that records it", label)
		return
	case !isWrapped:
		d.printLine("    %s: not wrapped; run `mcptap install`", label)
		return
	}
	hasReference := strings.Contains(wrapper.Program, "${")
	if _, err := exec.LookPath(wrapper.Program); err != nil && !hasReference {
		d.reportProblem("    %s: wrapped, but %s cannot be run; run `mcptap install` again, or correct the path", label, wrapper.Program)
		return
	}
	config, err := d.ParseWrapperOptions(wrapper.Options, server.Environment)
	if err != nil {
		d.reportProblem("    %s: wrapped, but mcptap will not start: %s; correct the entry", label, formatError(err))
		return
	}
	d.collectors[config.Collector.FormatDestination()] = config.Collector
	if config.Name == "" {
		d.printLine("    %s: wrapped, and reports under the name that it gives itself; add --name to its options", label)
		return
	}
	d.printLine("    %s: wrapped; %s", label, formatActivity(d.activityByName[config.Name]))
	delete(d.unclaimedActivity, config.Name)
}

func formatActivity(server activity.Server) string {
	if server.LastRecorded.IsZero() {
		return "has never reported; restart the client and use the server"
	}
	if server.LastDelivered.Before(server.LastRecorded) {
		return "last recorded " + formatTime(server.LastRecorded) + ", which is not delivered yet; see the collector and the spool below"
	}
	return "last reported " + formatTime(server.LastDelivered)
}

func formatTime(moment time.Time) string {
	return moment.Format(time.DateTime) + " (" + time.Since(moment).Round(time.Second).String() + " ago)"
}

func (d *doctor) checkCollectors() {
	d.printLine("")
	d.printLine("Collector")
	ownDestination := d.Collector.FormatDestination()
	if d.IsCollectorExplicit || len(d.collectors) == 0 {
		d.collectors[ownDestination] = d.Collector
	}
	for _, destination := range slices.Sorted(maps.Keys(d.collectors)) {
		// A project's file is untrusted, so an endpoint that only a file names gets no token and no client certificate.
		entry := d.collectors[destination]
		config := stdioproxy.CollectorConfig{Endpoint: entry.Endpoint, CAFile: entry.CAFile}
		if destination == ownDestination {
			config = d.Collector
			config.CAFile = cmp.Or(config.CAFile, entry.CAFile)
		}
		entryHasToken := entry.Token != "" || entry.TokenFile != ""
		isTokenUntested := entryHasToken && config.Token == "" && config.TokenFile == ""

		ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
		err := stdioproxy.ProbeCollector(ctx, config)
		cancel()
		switch {
		case err == nil:
			d.printLine("  %s: reachable", destination)
		case errors.Is(err, stdioproxy.ErrUnauthorized) && isTokenUntested:
			d.printLine("  %s: reachable; to test the token, run doctor with this --endpoint and --token-file", destination)
		case errors.Is(err, stdioproxy.ErrUnauthorized):
			d.reportProblem("  %s: %v; set %s or --token-file to the collector's token", destination, err, stdioproxy.TokenVariable)
		default:
			d.reportProblem("  %s: not reachable: %v", destination, err)
			d.printLine("    Start the collector (`make run`), or run `mcptap install --endpoint URL`. Events wait in the spool until then.")
			if entry.CertFile != "" && config.CertFile == "" {
				d.printLine("    To test with the client certificate, run doctor with this --endpoint and --cert-file.")
			}
		}
	}
}

func (d *doctor) checkSpools() {
	d.printLine("")
	d.printLine("Spool")
	if err := statedir.CheckWritable(); err != nil {
		d.reportProblem("  %v", err)
	}
	knownDestinations := append(slices.Collect(maps.Keys(d.collectors)), d.Collector.FormatDestination())
	statuses, err := spool.ListStatus(knownDestinations...)
	if err != nil {
		d.reportProblem("  cannot be read: %v", err)
		return
	}
	isEmpty := true
	for _, status := range statuses {
		if status.EventCount == 0 && status.DeadLetterCount == 0 {
			continue
		}
		isEmpty = false
		d.printSpool(status)
	}
	if isEmpty {
		d.printLine("  empty: 0 events, 0 bytes")
	}
}

func (d *doctor) printSpool(status spool.Status) {
	destination := cmp.Or(status.Destination, "an endpoint that no entry uses")
	d.printLine("  %s, %s, for %s, in %s", formatCount(status.EventCount, "event"), formatBytes(status.SizeBytes), destination, status.Directory)
	switch {
	case status.EventCount == 0:
	case status.Destination == "":
		d.printLine("    Run `mcptap --endpoint URL -- true` with that endpoint to deliver them, or delete the directory.")
	default:
		d.printLine("    The next mcptap delivers them once the collector is reachable; `mcptap --endpoint %s -- true` does so now.", destination)
	}
	if status.DeadLetterCount > 0 {
		d.reportProblem("    The collector rejected %s; post %s to its ingest API once the cause is removed, then delete that file.",
			formatCount(status.DeadLetterCount, "event"), status.DeadLetterPath)
	}
}
