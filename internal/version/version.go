// Package version reports the release version of the running binary.
package version

import "runtime/debug"

const (
	modulePath         = "github.com/otelcolmcp/otelcol-mcp"
	developmentVersion = "(devel)"
)

// stamped is set by the Makefile with the linker flag -X.
var stamped string

// String returns the version set by the Makefile, or else the module version in the build information,
// which go install and the Collector builder record.
func String() string {
	if stamped != "" {
		return stamped
	}
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return developmentVersion
	}
	for _, module := range append(info.Deps, &info.Main) {
		if module.Path == modulePath && module.Version != "" {
			return module.Version
		}
	}
	return developmentVersion
}
