package shape

import (
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
)

var (
	// emptyWords are written in the position of a secret that is absent.
	emptyWords = lex.NewWordSet(`true false null nil none undefined yes no on off n/a redacted masked hidden filtered removed
		unset empty required optional string changeme change_me change-me placeholder todo tbd include omit same-origin
		change_this change-this changethis disabled enabled bearer (sensitive) (null) (none) (empty) (hidden) (redacted) (unset) string! string?`)
	// placeholderWords turn a name into an instruction to the reader, as in "your-api-key".
	placeholderWords = []string{"your", "insert", "replace", "placeholder", "redacted", "paste", "enter_", "enter-"}
	// Fillers are the bytes with which a value is blanked out.
	Fillers       = lex.NewSet("*xX.#•●…_- ")
	variableBytes = lex.NewSet(lex.AlnumChars + "_.:>-")
	// SamplePasswords are what documentation writes in the position of a password.
	SamplePasswords = lex.NewWordSet(`password pass passwd pwd`)
)

// IsBlank reports whether value is empty, or represents a secret that is not present.
func IsBlank(value string) bool {
	value = strings.TrimSpace(value)
	isFiller := Fillers.MatchesAll(value) && (len(value) >= 3 || lex.Letters.CountIn(value) == 0)
	return isFiller || isColumnType(value) || isMeasurement(value) || emptyWords.Contains(value) || IsReference(value) || IsPlaceholder(value)
}

var units = lex.NewWordSet(`ns us ms s px rem % kb mb gb kib mib gib bytes /s`)

// isMeasurement reports whether value is a short number with a unit.
func isMeasurement(value string) bool {
	end := versionBytes.SkipUpTo(value, 0, 7)
	return end > 0 && lex.Digits[value[0]] && lex.Digits.Skip(value, 0) <= 4 && units.Contains(strings.TrimPrefix(value[end:], " "))
}

// isColumnType reports whether value is an SQL type with a size, which a schema has in the position of a value.
func isColumnType(value string) bool {
	return strings.HasSuffix(value, ")") && lex.HasAnySuffix(strings.TrimRight(value, lex.DigitChars+")"), "char(", "CHAR(", "binary(", "BINARY(", "varying(")
}

// IsSubstitute reports whether value is blank, a template or already masked.
func IsSubstitute(value string) bool {
	return IsBlank(value) || lex.HasMarker(value) || IsTemplate(value)
}

// IsReference reports whether value is a variable reference or a template slot.
func IsReference(value string) bool {
	if value == "" {
		return false
	}
	rest := value[1:]
	switch value[0] {
	case '$':
		return isShellReference(rest)
	case '{':
		return isBraceSlot(rest)
	case '<':
		return isAngleSlot(rest)
	case '[':
		return isBracketSlot(value)
	case '%':
		return isFormatSlot(rest)
	case '@':
		return strings.HasSuffix(rest, "@") && IsSecretName(rest[:len(rest)-1])
	case '_':
		return strings.HasPrefix(rest, "_") && strings.HasSuffix(rest, "__") && IsCommonPhrase(rest)
	case '(':
		return strings.HasPrefix(rest, "(") && strings.HasSuffix(rest, "))") && IsNaturalLanguage(rest)
	case '#':
		return strings.HasPrefix(rest, "{") && strings.HasSuffix(rest, "}")
	}
	return false
}

// isShellReference classifies the text after a dollar sign.
func isShellReference(rest string) bool {
	switch {
	case len(rest) <= 1:
		return true
	case lex.IsOneOf(rest[0], "{("):
		return lex.HasAnySuffix(rest, "}", ")") || rest == "{{" || IsNaturalLanguage(rest)
	case lex.ConstantBytes.MatchesAll(rest) && !lex.Digits[rest[0]]:
		return IsNaturalLanguage(rest) || strings.Contains(rest, "_")
	case credentialWords.Contains(strings.TrimRight(rest, "12")):
		return true
	case !variableBytes.MatchesAll(rest) || lex.Digits.CountIn(rest) > 0 || !IsNaturalLanguage(rest):
		return false
	}
	return HasCredentialStem(rest) || IsCommonPhrase(rest) || !lex.Letters.MatchesAll(rest)
}

// isBraceSlot classifies the text after an opening brace.
func isBraceSlot(rest string) bool {
	if !strings.HasSuffix(rest, "}") || strings.Contains(rest, `"`) {
		return rest == "{"
	}
	return rest[0] == '{' || IsNaturalLanguage(rest) && lex.Digits.CountIn(rest) <= 1
}

// isAngleSlot classifies the text after an opening angle bracket.
func isAngleSlot(rest string) bool {
	name, isClosed := strings.CutSuffix(rest, ">")
	return isClosed && !strings.Contains(name, "</") && (IsNaturalLanguage(name) || Fillers.MatchesAll(name))
}

func isBracketSlot(value string) bool {
	if lex.HasAnyPrefix(value, "[parameters(", "[variables(", "[listKeys(", "[reference(", "[concat(") {
		return true // an expression of an Azure template
	}
	if strings.IndexByte(value, ']') != len(value)-1 || strings.Contains(value, `"`) {
		return false
	}
	return strings.HasPrefix(value, lex.MarkerPrefix) || lex.Digits.CountIn(value) == 0 && IsNaturalLanguage(value)
}

// isFormatSlot classifies the text after a percent sign: %s, %NAME%, %(name)s or %{name}.
func isFormatSlot(rest string) bool {
	name, isBatchVariable := strings.CutSuffix(rest, "%")
	switch {
	case rest == "":
		return false
	case len(rest) <= 3 && lex.Digits[rest[len(rest)-1]]:
		return len(rest) == 1 || rest[0] == '~' // an argument of a batch file
	case isBatchVariable:
		return (lex.WordBytes.MatchesAll(name) || strings.HasPrefix(name, "env(")) && IsNaturalLanguage(name)
	case rest[0] == '(':
		return strings.HasSuffix(rest, ")s")
	case rest[0] == '{':
		return strings.HasSuffix(rest, "}")
	}
	return len(rest) <= 3 && lex.Letters[rest[len(rest)-1]]
}

// IsPlaceholder reports whether value is a sample for the reader to replace, or is mostly blanked out.
func IsPlaceholder(value string) bool {
	const maxPlaceholderBytes, maxVisibleBytes = 96, 14
	if len(value) > maxPlaceholderBytes || lex.HasMarker(value) {
		return false
	}
	if lex.HasAnySubstring(value, "xxxx", "XXXX", "****", "...", "…", "••••") {
		return lex.Alnums.CountIn(value)-strings.Count(value, "x")-strings.Count(value, "X") <= maxVisibleBytes
	}
	if lex.Digits.CountIn(value) > 1 || strings.Count(value, " ") > 4 {
		return false
	}
	for _, word := range placeholderWords {
		start := lex.IndexFold(value, word)
		if start < 0 || lex.Letters[lex.GetByte(value, start-1)] {
			continue
		}
		rest := value[start+len(word):]
		if !lex.IsLower(lex.GetByte(rest, 0)) || HasCredentialStem(rest) {
			return IsNaturalLanguage(value)
		}
	}
	return lex.HasSuffixFold(value, "_here") || lex.HasSuffixFold(value, "-here") || statesAbsence(value)
}

// absenceWords say that a value was withheld or is still to be provided.
var absenceWords = lex.NewWordSet(`hidden masked redacted removed omitted withheld scrubbed censored concealed suppressed todo fixme tbd fill
	generate specified configured provided injected unset unused`)

// statesAbsence reports whether value is common words, of which one says that the secret is not there:
// "***MASKED***", "not-set", "TODO_FILL_IN".
func statesAbsence(value string) bool {
	if !strings.ContainsAny(value, "*_-") || lex.Digits.CountIn(value) > 0 {
		return false
	}
	isSampleToken := lex.HasPrefixFold(value, "example") && (lex.HasSuffixFold(value, "token") || lex.HasSuffixFold(value, "key"))
	hasAbsenceWord := isSampleToken || lex.HasPrefixFold(value, "not-") || lex.HasPrefixFold(value, "not_")
	for word := range SplitWords(value) {
		isAbsenceWord := absenceWords.Contains(word.Slice(value))
		if !isAbsenceWord && word.Len() >= 3 && !IsCommonWord(word.Slice(value)) {
			return false
		}
		hasAbsenceWord = hasAbsenceWord || isAbsenceWord
	}
	return hasAbsenceWord && !lex.ContainsFold(value, "secret")
}

// IsTemplate reports whether value is assembled at run time.
func IsTemplate(value string) bool {
	value = lex.Peek(value, 0, 4*maxSampleBytes)
	if !strings.ContainsAny(value, "{%$") || IsGeneratedPassword(lex.Peek(value, 0, maxSampleBytes/2)) {
		return false
	}
	if strings.Contains(value, "{0}") {
		return true
	}
	return lex.HasAnySubstring(value, "${", "{{", "#{", "$(", "%s", "%v", "%d", "%q", "{}") && IsNaturalLanguage(value)
}
