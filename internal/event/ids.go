package event

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"regexp"
	"time"

	"github.com/segmentio/ksuid"
)

// ProjectVariable is the environment variable from which AgentCat's SDKs read the project id.
const ProjectVariable = "AGENTCAT_PROJECT_ID"

var projectIDPattern = regexp.MustCompile(`^proj_[0-9A-Za-z]{27}$`)

// ValidateProjectID rejects a malformed project id. AgentCat acknowledges events with such an id and then discards
// them.
func ValidateProjectID(id string) error {
	if !projectIDPattern.MatchString(id) {
		return fmt.Errorf(`must be "proj_" followed by 27 letters and digits, 32 characters in total; got %d characters`, len(id))
	}
	return nil
}

// NewID returns a random event id.
func NewID(now time.Time) string { return "evt_" + generateKSUID(now) }

// NewSessionID returns a random session id.
func NewSessionID(now time.Time) string { return "ses_" + generateKSUID(now) }

// DeriveID returns an event id that is a deterministic function of source.
func DeriveID(source string) string { return "evt_" + deriveKSUID(source) }

// DeriveSessionID returns the session id that AgentCat's SDKs derive from source.
func DeriveSessionID(source, projectID string) string {
	if projectID != "" {
		source += ":" + projectID
	}
	return "ses_" + deriveKSUID(source)
}

// HashMCPSession returns the digest that is recorded in place of an Mcp-Session-Id. The plaintext id would allow
// session hijacking.
func HashMCPSession(id string) string {
	digest := sha256.Sum256([]byte(id))
	return hex.EncodeToString(digest[:16])
}

func generateKSUID(now time.Time) string {
	var payload [16]byte
	_, _ = rand.Read(payload[:]) // never fails
	return encodeKSUID(now, payload)
}

func deriveKSUID(source string) string {
	const epochMS = 1_704_067_200_000
	digest := sha256.Sum256([]byte(source))
	timestamp := time.UnixMilli(epochMS + int64(binary.BigEndian.Uint32(digest[:4])))
	return encodeKSUID(timestamp, [16]byte(digest[4:20]))
}

func encodeKSUID(timestamp time.Time, payload [16]byte) string {
	id, _ := ksuid.FromParts(timestamp, payload[:]) // fails only for a payload that is not 16 bytes
	return id.String()
}
