package guardprocessor

import "github.com/otelcolmcp/otelcol-mcp/internal/guard/policy"

// Config is the configuration of the mcp_guard processor.
type Config struct {
	// Results enables the rules for tool results, in addition to definitions.
	Results bool `mapstructure:"results"`
	// CredentialFlows makes this instance report credentials that pass between servers, and nothing else. It must
	// follow the redact processor, which computes their fingerprints.
	CredentialFlows bool `mapstructure:"credential_flows"`
	// Severity maps the id of a rule to off, info, warning or error.
	Severity map[string]string `mapstructure:"severity"`
	// Waivers suppress individual findings.
	Waivers []Waiver `mapstructure:"waivers"`

	_ struct{} // prevents unkeyed literals
}

// Waiver suppresses the findings of Rule on the definition Name while its fingerprint equals Hash.
type Waiver = policy.Waiver

// Validate checks the configuration.
func (c *Config) Validate() error {
	_, err := c.buildPolicy()
	return err
}

func (c *Config) buildPolicy() (*policy.Policy, error) {
	findingPolicy := new(policy.Policy)
	return findingPolicy, findingPolicy.AddSettings(policy.Settings{Severity: c.Severity, Waivers: c.Waivers})
}
