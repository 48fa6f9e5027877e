//go:build minimumversions

// Package collector keeps requirements in go.mod that no compiled package needs.
package collector

// Collector v0.167.0 requires a golang.org/x/exp pseudo-version that some module mirrors do not serve.
// Requiring a newer one here selects it in every build that includes this module.
import _ "golang.org/x/exp/constraints"
