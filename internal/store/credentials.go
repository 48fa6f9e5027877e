package store

import (
	"cmp"
	"slices"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact"
)

const maxCredentialSteps = 32

// Credential is where one masked secret was seen. It has no part of the secret.
type Credential struct {
	// Fingerprint is the keyed hash that the redact processor computed.
	Fingerprint string `json:"fingerprint"`
	// Rule is the redaction rule that masked it, if an event shows that unambiguously.
	Rule      string `json:"rule,omitempty"`
	FirstTime Time   `json:"first_time"`
	LastTime  Time   `json:"last_time"`
	// Steps are ordered by their first occurrence.
	Steps []CredentialStep `json:"steps"`
}

// CredentialStep is one part of one tool's calls, or of other events, in which a credential occurred.
type CredentialStep struct {
	// Part is "arguments", "result", "error" or "output".
	Part   string `json:"part"`
	Server string `json:"server"`
	// Target is the tool, prompt or resource, or else the method. It is empty for the part "output".
	Target string `json:"target"`
	Count  int64  `json:"count"`
	// Time and Sequence are those of the first occurrence.
	Time     Time  `json:"time"`
	Sequence int64 `json:"sequence"`
}

// CrossesServers reports whether more than one server saw c.
func (c *Credential) CrossesServers() bool {
	return slices.ContainsFunc(c.Steps, func(step CredentialStep) bool { return step.Server != c.Steps[0].Server })
}

func (c *Credential) addStep(added CredentialStep) {
	c.LastTime = max(c.LastTime, added.Time)
	i := slices.IndexFunc(c.Steps, func(step CredentialStep) bool {
		return step.Part == added.Part && step.Server == added.Server && step.Target == added.Target
	})
	switch {
	case i >= 0 && added.Time < c.Steps[i].Time:
		added.Count += c.Steps[i].Count
		c.Steps[i] = added
	case i >= 0:
		c.Steps[i].Count++
	case len(c.Steps) < maxCredentialSteps:
		c.Steps = append(c.Steps, added)
	}
	slices.SortStableFunc(c.Steps, func(a, b CredentialStep) int { return cmp.Compare(a.Time, b.Time) })
	c.FirstTime = c.Steps[0].Time
}

type credentialRow struct {
	Credential
	lastEventID int64
}

// credentialWriter holds the credentials that one transaction changed, by fingerprint.
type credentialWriter map[string]*credentialRow

func (w credentialWriter) addRecord(t *transaction, r *parsedRecord) {
	// A duplicate may have another name for the same server, and would look like a path between two.
	if r.row.IsDuplicate || len(r.requestSecrets)+len(r.resultSecrets) == 0 {
		return
	}
	e := &r.row
	request := CredentialStep{Part: "arguments", Server: e.Server, Target: cmp.Or(e.Target, r.Event.GetMethod(), e.Type), Count: 1, Time: e.Time, Sequence: e.Sequence}
	request.Target = limitText(request.Target, maxNameBytes)
	result := request
	result.Part = "result"
	result.Time = e.getEndTime()
	if e.IsError {
		result.Part = "error"
	}
	if e.IsLogLine() {
		request.Part = "output"
		request.Target = ""
		result = request
	}
	w.addStep(t, r.requestSecrets, request, string(r.params))
	w.addStep(t, r.resultSecrets, result, getResultText(r.Event))
}

func getResultText(e *event.Event) string { return string(e.Response) + string(e.Error) }

// addStep adds step to each of fingerprints, which were masked in maskedText.
func (w credentialWriter) addStep(t *transaction, fingerprints []string, step CredentialStep, maskedText string) {
	if len(fingerprints) == 0 {
		return
	}
	rule := findOnlyRule(maskedText)
	for _, fingerprint := range fingerprints {
		fingerprint = limitText(fingerprint, maxNameBytes)
		row := w[fingerprint]
		if row == nil {
			row = &credentialRow{Credential: Credential{Fingerprint: fingerprint}}
			for _, stored := range t.readCredentials(`WHERE fingerprint = ?`, fingerprint) {
				row.Credential = stored
			}
			w[fingerprint] = row
		}
		row.Rule = cmp.Or(row.Rule, rule)
		row.lastEventID = step.Sequence
		row.addStep(step)
	}
}

// findOnlyRule returns the rule of the markers in maskedText, or "" unless they all have the same.
func findOnlyRule(maskedText string) (rule string) {
	for _, match := range redact.MarkerPattern.FindAllStringSubmatch(maskedText, -1) {
		if rule != "" && rule != match[1] {
			return ""
		}
		rule = match[1]
	}
	return rule
}

func (w credentialWriter) flush(t *transaction) {
	for _, c := range w {
		priority := countIf(c.CrossesServers()) + countIf(len(c.Steps) > 1)
		t.exec(`INSERT OR REPLACE INTO credential_rows VALUES (?, ?, ?, ?, ?, ?, ?)`,
			c.Fingerprint, c.lastEventID, priority, c.FirstTime, c.LastTime, c.Rule, encodeList(t, c.Steps))
	}
}

func (t *transaction) readCredentials(clauses string, args ...any) (credentials []Credential) {
	for scan := range t.query(`SELECT fingerprint, rule, first_time, last_time, steps FROM credential_rows `+clauses, args...) {
		var c Credential
		var steps string
		scan(&c.Fingerprint, &c.Rule, &c.FirstTime, &c.LastTime, &steps)
		c.Steps = decodeList[CredentialStep](t, steps)
		credentials = append(credentials, c)
	}
	return credentials
}
