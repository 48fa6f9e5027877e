// Package valuerule finds secrets by their own shape, whatever the syntax around them. It extracts
// candidates near credential keywords, computes the features of each, and masks those whose weights
// add up to the threshold.
package valuerule

import "math/bits"

// threshold is the score at which a candidate is masked.
const threshold = 100

type feature uint8

// A candidate has one shape. Its best keyword contributes one topic and one distance.
const (
	shapeWord feature = iota
	shapeNumberedName
	shapePlainPhrase
	shapePassphrase
	shapeWeakPassword
	shapePassword
	shapeNumber
	shapeUUID
	shapeHex
	shapeShortRandom
	shapeRandom

	topicAccess
	topicKey
	topicSecret
	topicPassword
	topicMismatch
	weakTopicMismatch

	keywordIsLabel
	keywordBeforeOnLine
	keywordAfterOnLine
	keywordOnPreviousLine
	keywordNearby
	keywordInEnclosingValue
	keywordInCall
	keywordHasOtherValue
	keywordInOtherSentence
	secondKeyword
	isInCommand
	isConstant
	secretSetIsFull

	isWholeLine
	isInValuePosition
	isSoleOutput
	isRowField
	isFormField
	followsUserName
	isCredentialArgument
	followsPasswordFlag
	isLabeledName
	followsSecretRoute
	hasPasswordLayout
	isStatedWeakPassword
	isGeneratedPassword
	meetsPasswordPolicy
	hasSecretPrefix

	hasGenericLabel
	hasUnrelatedLabel
	hasUnrelatedLabelAndWeakShape
	hasSubjectLabel
	hasIdentifierLabel
	hasIdentifierPrefix
	followsPreposition
	isResourceName
	isAmongHashes
	isDataKey
	isManagedByID
	isUpperCaseCode
	isInPath
	isCodeIdentifier
	isBlob

	featureCount
)

var weights = [featureCount]int{
	shapeWord:         0,  // "quince"
	shapeNumberedName: 5,  // "admin123", but also "worker01"
	shapePlainPhrase:  20, // "quince-table-window", but also "quince-build-cache"
	shapePassphrase:   35, // "quince-walnut-harbor"
	shapeWeakPassword: 20, // "quince42"
	shapePassword:     55, // "Quince42!"
	shapeNumber:       0,
	shapeUUID:         30,
	shapeHex:          40,
	shapeShortRandom:  40,
	shapeRandom:       60,

	topicAccess:       -10, // "login", "session"
	topicKey:          5,   // "key", "license"
	topicSecret:       15,  // "token", "API key"
	topicPassword:     20,  // "password", "passphrase"
	topicMismatch:     -5,  // people rarely choose tokens
	weakTopicMismatch: -30, // a name or a UUID next to "key" is an id

	keywordIsLabel:          60, // the keyword is the label or the column header of the candidate
	keywordBeforeOnLine:     45,
	keywordAfterOnLine:      40,
	keywordOnPreviousLine:   35, // at most maxPreviousLines above
	keywordNearby:           25, // at most maxNearbyLines above or maxFollowingLines below
	keywordInEnclosingValue: 35, // in a JSON sibling or ancestor, or in the text around an encoded part
	keywordInCall:           35, // in the tool name or the arguments
	keywordHasOtherValue:    -15,
	keywordInOtherSentence:  -20, // for the shapes that names and ids have too
	secondKeyword:           10,  // both the text and the call have a keyword
	isInCommand:             55,  // no keyword applies, but the text is a command line
	isConstant:              50,  // no keyword applies, but a short text assigns it to an environment variable or passes it to a call
	secretSetIsFull:         70,  // the candidate may be a copy of a secret that could not be stored

	isWholeLine:          20,
	isInValuePosition:    10, // quoted, after a separator or "is", or at the end of a line
	isSoleOutput:         25, // the call asks for a secret, and the candidate is the whole text
	isRowField:           15, // the call asks for a secret, and the candidate is a later field of a tuple
	isFormField:          25, // typed into a field, or the content of one
	followsUserName:      30, // "ada / …", "ada:…"
	isCredentialArgument: 35, // a literal in a call that connects, logs in, encrypts or signs
	followsPasswordFlag:  30, // "-p …", ">…"
	isLabeledName:        25, // a numbered name without separators, directly after a credential keyword
	followsSecretRoute:   40, // "/hooks/…", "/reset/…"
	hasPasswordLayout:    25, // "Quince42", "quince-walnut-42"
	isStatedWeakPassword: 10, // "… is quince42", as opposed to a user or host name in a sentence
	isGeneratedPassword:  25,
	meetsPasswordPolicy:  45, // a word, and a number next to a symbol
	hasSecretPrefix:      45, // "key-…", "x_live_…"

	hasGenericLabel:               10, // "value", "text"
	hasUnrelatedLabel:             -10,
	hasUnrelatedLabelAndWeakShape: -25, // and no keyword before it on the line
	hasSubjectLabel:               -50, // "user", "host"
	hasIdentifierLabel:            -90, // "request_id", "sha256"
	hasIdentifierPrefix:           -70, // "req_…", "sha512-…", a pod name
	followsPreposition:            -30, // "for …", "by …"
	isResourceName:                -35, // "smtp-relay-prod", unless it is labeled as a password
	isAmongHashes:                 -35, // unless a name such as "token" is its label
	isUpperCaseCode:               -20, // "PF4K92XQ", as serial numbers and booking codes are
	isManagedByID:                 -30, // "revoked the key …"
	isDataKey:                     -40, // "cache miss for key …"
	isInPath:                      -35,
	isCodeIdentifier:              -60,
	isBlob:                        -40, // longer than maxKeyBytes, or one line of wrapped base64
}

// featureSet has a bit for each feature.
type featureSet uint64

// This constant overflows if there are more features than bits.
const _ = featureSet(1) << (featureCount - 1)

func newFeatureSet(features ...feature) (set featureSet) {
	for _, f := range features {
		set |= 1 << f
	}
	return set
}

func (set *featureSet) addIf(condition bool, f feature) {
	if condition {
		*set |= 1 << f
	}
}

func (set featureSet) has(f feature) bool { return set>>f&1 != 0 }

func (set featureSet) computeScore() (score int) {
	for ; set != 0; set &= set - 1 {
		score += weights[bits.TrailingZeros64(uint64(set))]
	}
	return score
}
