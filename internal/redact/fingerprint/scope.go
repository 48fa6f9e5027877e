package fingerprint

import (
	"slices"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact"
)

const (
	ruleKnownSecret = "known-secret"
	ruleEcho        = "echo"
	// maxSecretsPerRecord keeps one record from evicting all other secrets.
	maxSecretsPerRecord = MaxSecrets / 4
)

// Scope is the view of a Store for one project and one set of rules.
type Scope struct {
	store   *Store
	project uint64
	// disabledRules holds hashed rule names. Secrets that only these rules found are ignored.
	disabledRules []uint64
	// isEnabled is false if the rule known-secret is disabled.
	isEnabled bool
}

// NewScope returns the Scope of events without a project. These may belong to any project, so they share their secrets with all.
func (s *Store) NewScope(disabledRules []string) Scope {
	scope := Scope{store: s, isEnabled: !slices.Contains(disabledRules, ruleKnownSecret)}
	for _, rule := range disabledRules {
		scope.disabledRules = append(scope.disabledRules, hashName(rule))
	}
	return scope
}

// SetProject restricts the Scope to a project. An empty projectID removes the restriction.
func (s *Scope) SetProject(projectID string) { s.project = hashName(projectID) }

func (s *Scope) acceptsOrigin(candidate origin) bool {
	isSameProject := candidate.project == s.project || candidate.project == anyProject || s.project == anyProject
	return isSameProject && !slices.Contains(s.disabledRules, candidate.rule)
}

// HasSecrets reports whether FindSecrets can find anything. If not, a record needs no finder.
func (s *Scope) HasSecrets() bool { return s.isEnabled && s.store.index.filter.Load() != nil }

// FindSecrets implements redact.SecretFinder.
func (s *Scope) FindSecrets(plainText string, report func(start, end int)) {
	inText := search{index: s.store.index, scope: s, text: plainText}
	inText.findSecrets(func(start, end int, _ entryKey) { report(start, end) })
}

// RememberSecrets stores the memorable secrets of one record, and lists their fingerprints. When it returns, the next
// Refresh of any process finds them. An error means that only this process remembers them; the lists are still valid.
func (s *Scope) RememberSecrets(secrets []redact.Secret, isInResult func(redact.Secret) bool) (lists Lists, err error) {
	if len(secrets) == 0 {
		return lists, nil
	}
	batch := entryBatch{scope: s, now: time.Now()}
	// fingerprintsByValue maps a masked value to its own fingerprint and those of the known secrets in it.
	fingerprintsByValue := map[string][]Fingerprint{}
	for _, secret := range secrets {
		_, isAdded := fingerprintsByValue[secret.Value]
		// An echo may repeat a value that is no secret, such as a dropped argument.
		if isAdded || secret.Rule == ruleEcho || len(fingerprintsByValue) == maxSecretsPerRecord {
			continue
		}
		if fingerprints := batch.addSecret(secret); len(fingerprints) > 0 {
			fingerprintsByValue[secret.Value] = fingerprints
		}
	}
	for _, secret := range secrets {
		for _, fingerprint := range fingerprintsByValue[secret.Value] {
			lists.add(fingerprint, isInResult(secret))
		}
	}
	if len(batch.entries) > 0 {
		err = s.store.addEntries(batch.entries)
	}
	return lists, err
}

// RememberResult remembers the secrets in the response to a call, which is not recorded whole. parameters and
// response are JSON. The error is that of RememberSecrets.
func (s *Scope) RememberResult(redactor *redact.Redactor, toolName, parameters, response string) (List, error) {
	if response == "" || !s.isEnabled {
		return nil, nil
	}
	record := redactor.NewRecord()
	defer record.Release()
	record.SetToolName(toolName)
	record.Add(redact.Field{Key: "parameters", Text: parameters, Kind: redact.JSON})
	responseIndex := record.Add(redact.Field{Key: "response", Text: response, Kind: redact.JSON})
	record.Resolve()
	lists, err := s.RememberSecrets(record.ListSecrets(), func(secret redact.Secret) bool { return secret.FieldIndex == responseIndex })
	return lists.Result, err
}

// An entryBatch collects the entries that one record adds or refreshes.
type entryBatch struct {
	scope   *Scope
	now     time.Time
	entries []entry
}

// addSecret returns the fingerprint of secret, if it is memorable, and those of the known secrets in it.
func (b *entryBatch) addSecret(secret redact.Secret) (fingerprints []Fingerprint) {
	if body := extractKeyBody(secret.Value); body != "" {
		secret.Value = body
		secret.IsMemorable = true
	}
	index := b.scope.store.index
	isNewlyFound := secret.IsMemorable && secret.Rule != ruleKnownSecret
	if isNewlyFound {
		key := entryKey{index.computeFingerprint(secret.Value), origin{b.scope.project, hashName(secret.Rule)}}
		b.addEntry(key, secret.Value)
		fingerprints = append(fingerprints, key.fingerprint)
	}
	// A rule may have masked a known secret together with the text around it.
	inValue := search{index: index, scope: b.scope, text: secret.Value, skipsWholeText: isNewlyFound}
	inValue.findSecrets(func(start, end int, key entryKey) {
		if key != (entryKey{}) {
			b.addEntry(key, secret.Value[start:end])
			fingerprints = append(fingerprints, key.fingerprint)
		}
	})
	return fingerprints
}

func (b *entryBatch) addEntry(key entryKey, secret string) {
	index := b.scope.store.index
	isStorable := b.scope.isEnabled && anchorBytes <= len(secret) && len(secret) <= maxSecretBytes
	if isStorable && len(b.entries) < maxSecretsPerRecord && !index.isFresh(key, b.now.Add(-refreshAge).Unix()) {
		b.entries = append(b.entries, entry{key, index.computeLocator(secret), b.now.Unix()})
	}
}
