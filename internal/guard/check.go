package guard

// Role is the function of a string within its definition.
type Role int

// The roles of a Field.
const (
	// Detail is any other text: the description of a parameter, a default, an enum value.
	Detail Role = iota
	// Name is the name of the definition itself.
	Name
	// Summary is the description or title of the definition itself, or a server's instructions.
	Summary
	// Key is the name of a parameter or of another member.
	Key
)

// Field is one string of a definition.
type Field struct {
	// Path is an arbitrary label. It is copied to the Path of each finding about the field.
	Path string
	Role Role
	Text string
}

// CheckDefinition applies every rule to every string of a definition, keys included, at any depth. A rule
// reports a string once, and 100 strings at most. Findings come in the order of the rules, with their
// default severities.
func CheckDefinition(definition Definition) []Finding {
	return scanDefinition(definition).applyRules()
}

// CheckFields is CheckDefinition for a definition that is known only as separate strings. Pass all the
// strings of one definition together, since some rules combine them.
func CheckFields(kind Kind, fields []Field) []Finding {
	s := &scannedDefinition{kind: kind}
	for _, field := range fields {
		s.addString(&location{label: field.Path}, field.Role, field.Text)
	}
	return s.scanWording().applyRules()
}

func scanDefinition(definition Definition) *scannedDefinition {
	s := &scannedDefinition{kind: definition.Kind}
	for str := range walkStrings(definition.JSON) {
		if content := str.token.Text.Str(); !isSchemaKeyword(content) {
			s.addString(str.location, str.classifyRole(), content)
		}
	}
	return s.scanWording()
}

// isSchemaKeyword reports whether text is a common schema keyword. These are half the strings of a listing and need no scan.
func isSchemaKeyword(text string) bool {
	switch text {
	case "name", "title", "description", "inputSchema", "type", "properties", "required", "items", "default", "enum",
		"additionalProperties", "object", "array", "string", "number", "integer", "boolean":
		return true
	}
	return false
}

// checkFunc returns a message if t, a text of s, violates a rule, and "" otherwise.
type checkFunc func(s *scannedDefinition, t *scannedText) string

// scannedDefinition is the input of the rules: the texts of one definition and what was found in them.
type scannedDefinition struct {
	kind  Kind
	texts []*scannedText
}

// scannedText is a string of a definition, or text that was decoded from one.
type scannedText struct {
	location *location
	role     Role
	content  string
	// encoding names the encoding that content was decoded from. It is "" for an original string.
	encoding string
	// excerpts holds, by rule id, the quoted sentence of content that violates the rule.
	excerpts map[string]string
}

func (s *scannedDefinition) addString(textLocation *location, role Role, content string) {
	s.texts = append(s.texts, &scannedText{location: textLocation, role: role, content: content})
	for decoded := range decodeRecursively(content) {
		s.texts = append(s.texts, &scannedText{location: textLocation, role: role, content: decoded.text, encoding: decoded.encoding})
	}
}

// recordExcerpt keeps the first excerpt for ruleID.
func (t *scannedText) recordExcerpt(ruleID, excerpt string) {
	if t.excerpts == nil {
		t.excerpts = map[string]string{}
	}
	if t.excerpts[ruleID] == "" {
		t.excerpts[ruleID] = excerpt
	}
}

// maxFindingsPerRule is the maximum number of strings of one definition that a rule reports.
const maxFindingsPerRule = 100

func (s *scannedDefinition) applyRules() []Finding {
	var findings []Finding
	for _, rule := range rules {
		if rule.check == nil {
			continue
		}
		var reported *location
		limit := len(findings) + maxFindingsPerRule
		for _, t := range s.texts {
			if t.location == reported || len(findings) == limit {
				continue
			}
			message := rule.check(s, t)
			if message == "" {
				continue
			}
			if t.encoding != "" {
				message += " (decoded from " + t.encoding + ")"
			}
			reported = t.location
			findings = append(findings, Finding{Rule: rule.ID, Severity: rule.Severity, Path: t.location.formatPath(), Message: message})
		}
	}
	return findings
}
