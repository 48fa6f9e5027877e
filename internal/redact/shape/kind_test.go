package shape

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestClassify(t *testing.T) {
	for expected, values := range map[Kind][]string{
		Ordinary:     {"getUserName", "sha256", "v1.2.3-0.2031", "PROJ-123", "CMS_RecipientInfo_set0_pkey", "postgres-auth", "offset+16"},
		Word:         {"quince"},
		NumberedName: {"worker01", "Office365"},
		PlainPhrase:  {"quince-table-window"},
		Passphrase:   {"quince-walnut-harbor", "QuinceWalnutHarbor", "quincewalnutharbor"},
		WeakPassword: {"quince42", "Window2031", "H0rs32031"},
		Password:     {"Quince2031!"},
		Number:       {"4821"},
		UUID:         {"299f62ec-a97e-4ab0-b69a-11d076e74209"},
		Hex:          {"9fceb02d0ae598e95dc970b74767f19372d61af8"},
		Random:       {"Zx81Kq0PmT4vY7bN2cLw"},
	} {
		for _, value := range values {
			assert.Equal(t, expected, Classify(value), value)
		}
	}
}
